"""MLflow's SQLite database in a study's folder. It can be rebuilt from the records, so a damaged one is replaced."""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import platformdirs

from replication.errors import InputError
from replication.io import storage
from replication.tracking.library import DEFAULTS, mlflow_settings

STUDY_TAG = "fuzzylash.study"  # on each of our runs
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_COLUMNS = "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table'"
_TRIGGERS = "SELECT sql FROM sqlite_master WHERE type IN ('trigger', 'view')"  # they could undo our edits
_BAD_RUN_IDS = "SELECT count(*) FROM runs WHERE run_uuid GLOB '*[^0-9a-f]*' OR run_uuid = ''"  # IDs name folders
_OTHER_EXPERIMENTS = """
    SELECT experiment_id FROM runs WHERE run_uuid NOT GLOB '*[^0-9a-f]*'
    EXCEPT SELECT experiment_id FROM runs JOIN tags USING (run_uuid) WHERE key = :tag"""


def local_uri(folder: Path) -> str:
    """The database's address, for a folder of any name.

    SQLAlchemy 2.0 cannot escape a path, so it gets a `file:` URI that SQLite decodes. The slashes are escaped too,
    or MLflow would create folders for them.
    """
    from sqlalchemy import URL

    path = quote(bytes(folder.resolve() / "mlflow.db"), safe="")
    return URL.create("sqlite", database=f"file:{path}", query={"uri": "true"}).render_as_string()


def artifacts_uri(folder: Path) -> str:
    return (folder.resolve() / "mlartifacts").as_uri()


def prepare(folder: Path) -> None:
    """Make sure that the folder has an intact database, whose artifacts are inside the folder."""
    database, empty = folder / "mlflow.db", _empty_database()
    if database.exists() and _has_other_experiments(database):
        raise InputError(
            f"{database} holds experiments that are not fuzzylash's, so it is left as it is. Move it away, or add "
            f"--tracking-uri sqlite:///{database} to log into it"
        )
    if database.exists() and not _is_intact(database, empty):
        names = (f"mlflow.db.damaged{number or ''}" for number in count())
        kept = database.rename(next(folder / name for name in names if not (folder / name).exists()))
        print(f"{database} is damaged or unsafe, and will be rebuilt. It is kept as {kept.name}.", file=sys.stderr)
    if not database.exists():
        for journal in ("journal", "wal", "shm"):
            (folder / f"mlflow.db-{journal}").unlink(missing_ok=True)
        storage.write_bytes(database, empty)
    _keep_artifacts_inside(database, artifacts_uri(folder))


def open_client(folder: Path) -> Any:
    """A client with no connection pool. MLflow never closes a pool, even when the file has been replaced."""
    no_pool = {"POOLCLASS": "NullPool", "POOL_SIZE": None, "MAX_OVERFLOW": None}  # NullPool refuses any size
    with mlflow_settings(**{f"MLFLOW_SQLALCHEMYSTORE_{name}": value for name, value in no_pool.items()}) as mlflow:
        return mlflow.MlflowClient(local_uri(folder))


def _empty_database() -> bytes:
    """MLflow takes seconds to create a database, so an empty one is kept in the user's cache."""
    path = platformdirs.user_cache_path("fuzzylash") / f"mlflow-{metadata.version('mlflow')}.npz"
    if kept := storage.read_bundle(path):
        return kept[1]["store"].tobytes()
    with tempfile.TemporaryDirectory() as folder:
        open_client(Path(folder))
        content = Path(folder, "mlflow.db").read_bytes()
    with suppress(OSError):  # the cache may be read-only
        storage.write_bundle(path, ({}, {"store": np.frombuffer(content, np.uint8)}), compress=True)
    return content


def _has_other_experiments(database: Path) -> bool:
    """MLflow's own default is a file of the same name in the working folder."""
    with closing(sqlite3.connect(database, timeout=30)) as store, suppress(sqlite3.DatabaseError):
        return store.execute(_OTHER_EXPERIMENTS, {"tag": STUDY_TAG}).fetchone() is not None
    return False


def _is_intact(database: Path, empty: bytes) -> bool:
    with closing(sqlite3.connect(":memory:")) as model, closing(sqlite3.connect(database, timeout=30)) as store:
        model.deserialize(empty)
        try:
            if store.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                return False
            if not set(store.execute(_TRIGGERS)) <= set(model.execute(_TRIGGERS)):
                return False
            if _revision(store) not in (_revision(model), []):
                _upgrade(database)
            is_whole = set(model.execute(_COLUMNS)) <= set(store.execute(_COLUMNS))
            return is_whole and _revision(store) == _revision(model) and store.execute(_BAD_RUN_IDS).fetchone() == (0,)
        except sqlite3.DatabaseError as error:
            if not error.sqlite_errorname.startswith(_DAMAGE):
                raise
            return False


def _upgrade(database: Path) -> None:
    command = [sys.executable, "-P", "-m", "mlflow", "db", "upgrade", local_uri(database.parent)]
    if subprocess.run(command, capture_output=True, env=DEFAULTS | os.environ).returncode:
        raise InputError(
            f"{database} is from another release of MLflow, perhaps a newer one, and cannot be upgraded. "
            "Upgrade MLflow, or move that file away"
        )


def _revision(store: sqlite3.Connection) -> list[Any]:
    return store.execute("SELECT version_num FROM alembic_version").fetchall()


def _keep_artifacts_inside(database: Path, artifacts: str) -> None:
    """MLflow stores absolute paths, which are wrong once a study has moved, and has no call that changes them.

    We edit them in place, because rebuilding the database would lose the user's notes on runs.
    """
    locations = (
        ("experiments", "artifact_location", ":root"),
        ("runs", "artifact_uri", ":root || '/' || run_uuid || '/artifacts'"),
        ("logged_models", "artifact_location", ":root || '/models/' || replace(model_id, '.', '') || '/artifacts'"),
    )
    with closing(sqlite3.connect(database, timeout=30)) as store, store:
        for table, column, wanted in locations:
            store.execute(f"UPDATE {table} SET {column} = {wanted} WHERE {column} IS NOT {wanted}", {"root": artifacts})
