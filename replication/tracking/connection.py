"""Opening MLflow: a server, or the SQLite store in a study's folder."""

import logging
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from replication.io import storage

EXPERIMENT = "fuzzylash"
# Without this tag, MLflow's pages open on traces of language models.
_TAGS = {"mlflow.experimentKind": "custom_model_development"}


def import_mlflow() -> Any:
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    # By default a dead server costs four minutes, and a retried request may create a run twice.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "10")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    import mlflow

    for name in ("mlflow", "alembic"):
        logging.getLogger(name).setLevel(logging.ERROR)
    return mlflow


def local_uri(folder: Path) -> str:
    return _sqlite_uri(folder.resolve() / "mlflow.db")


def connect(folder: Path, uri: str | None) -> tuple[Any, str]:
    """A client, and the experiment's id. The caller holds the study's MLflow lock."""
    if uri is None:
        _prepare_local(folder.resolve())
    client = import_mlflow().MlflowClient(uri or local_uri(folder))
    experiment = client.get_experiment_by_name(EXPERIMENT)
    return client, experiment.experiment_id if experiment else client.create_experiment(EXPERIMENT, tags=_TAGS)


def _sqlite_uri(path: Path) -> str:
    return "sqlite:///" + path.as_posix().replace("%", "%25").replace("?", "%3F")


def _prepare_local(folder: Path) -> None:
    database, artifacts = folder / "mlflow.db", (folder / "mlartifacts").as_uri()
    if database.exists():
        try:
            return _follow_move(database, artifacts)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                raise
            database.replace(folder / "mlflow.db.damaged")  # the records can refill a new one
    # Built aside, so that an interrupted migration leaves no broken store.
    with storage.replacing(database) as temporary:
        import_mlflow().MlflowClient(_sqlite_uri(temporary)).create_experiment(EXPERIMENT, artifacts, _TAGS)


def _follow_move(database: Path, artifacts: str) -> None:
    """MLflow stores absolute locations and cannot change them. Editing them keeps the user's notes on runs."""
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        query = "SELECT experiment_id, artifact_location FROM experiments WHERE name = ?"
        for experiment, old in connection.execute(query, [EXPERIMENT]).fetchall():
            if old != artifacts:
                values = {"id": experiment, "new": artifacts}
                connection.execute("UPDATE experiments SET artifact_location = :new WHERE experiment_id = :id", values)
                connection.execute(
                    "UPDATE runs SET artifact_uri = :new || '/' || run_uuid || '/artifacts' WHERE experiment_id = :id",
                    values,
                )
