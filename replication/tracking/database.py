"""The SQLite store in a study's folder. It is a view of the records, so a broken one is set aside and made anew."""

import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from importlib import import_module, metadata
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from replication.errors import InputError
from replication.io import storage
from replication.tracking.library import import_mlflow

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_COLUMNS = "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table'"
_PROGRAMS = "SELECT sql FROM sqlite_master WHERE type IN ('trigger', 'view')"  # they could undo our edits
_ODD_RUNS = "SELECT count(*) FROM runs WHERE run_uuid GLOB '*[^0-9a-f]*' OR run_uuid = ''"  # an ID names a folder


def local_uri(folder: Path) -> str:
    return _uri(folder.resolve() / "mlflow.db")


def artifacts_uri(folder: Path) -> str:
    return (folder.resolve() / "mlartifacts").as_uri()


def prepare(folder: Path) -> None:
    """Leave a sound store, whose artifacts lie in this folder."""
    database, empty = folder / "mlflow.db", _empty_store()
    if database.exists() and not _is_sound(database, empty):
        names = (f"mlflow.db.damaged{number or ''}" for number in count())
        kept = database.rename(next(folder / name for name in names if not (folder / name).exists()))
        print(f"{database} is damaged or unsafe. It is kept as {kept.name}, and made anew.", file=sys.stderr)
    if not database.exists():
        for journal in folder.glob("mlflow.db-*"):
            journal.unlink()
        storage.write_bytes(database, empty)
    _keep_artifacts_inside(database, artifacts_uri(folder))


def release(client: Any) -> None:
    """MLflow keeps its connections for the life of the process, even to a file that has been replaced.

    It also remembers where each run's artifacts lay before a study was moved.
    """
    client._tracking_client.store.engine.dispose()
    import_module("mlflow.tracking._tracking_service.utils")._artifact_repos_cache.clear()


def _uri(path: Path) -> str:
    return "sqlite:///" + path.as_posix().replace("%", "%25").replace("?", "%3F")


def _empty_store() -> bytes:
    """MLflow makes one by replaying all its migrations, which takes seconds. So it is kept in the user's cache."""
    path = platformdirs.user_cache_path("fuzzylash") / f"mlflow-{metadata.version('mlflow')}.npz"
    if kept := storage.read_bundle(path):
        return kept[1]["store"].tobytes()
    with tempfile.TemporaryDirectory() as folder:
        release(import_mlflow().MlflowClient(_uri(Path(folder, "mlflow.db"))))
        content = Path(folder, "mlflow.db").read_bytes()
    with suppress(OSError):  # a read-only home only costs time
        storage.write_bundle(path, ({}, {"store": np.frombuffer(content, np.uint8)}), compress=True)
    return content


def _is_sound(database: Path, empty: bytes) -> bool:
    with closing(sqlite3.connect(":memory:")) as model, closing(sqlite3.connect(database, timeout=30)) as store:
        model.deserialize(empty)
        try:
            if store.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                return False
            if not set(store.execute(_PROGRAMS)) <= set(model.execute(_PROGRAMS)):
                return False
            if _revision(store) not in (_revision(model), []):
                _upgrade(database)
            is_whole = set(model.execute(_COLUMNS)) <= set(store.execute(_COLUMNS))
            return is_whole and _revision(store) == _revision(model) and store.execute(_ODD_RUNS).fetchone() == (0,)
        except sqlite3.DatabaseError as error:
            if not error.sqlite_errorname.startswith(_DAMAGE):
                raise
            return False


def _upgrade(database: Path) -> None:
    command = [sys.executable, "-P", "-m", "mlflow", "db", "upgrade", _uri(database)]
    if subprocess.run(command, capture_output=True).returncode:
        raise InputError("the store is that of another release of MLflow, perhaps a newer one, and was not upgraded")


def _revision(store: sqlite3.Connection) -> list[Any]:
    return store.execute("SELECT version_num FROM alembic_version").fetchall()


def _keep_artifacts_inside(database: Path, artifacts: str) -> None:
    """MLflow stores absolute locations, which a moved or a stranger's study has wrong, and cannot change them.

    Editing them keeps the user's notes on runs.
    """
    locations = (
        ("experiments", "artifact_location", ":root"),
        ("runs", "artifact_uri", ":root || '/' || run_uuid || '/artifacts'"),
        ("logged_models", "artifact_location", ":root || '/models/' || replace(model_id, '.', '') || '/artifacts'"),
    )
    with closing(sqlite3.connect(database, timeout=30)) as store, store:
        for table, column, wanted in locations:
            store.execute(f"UPDATE {table} SET {column} = {wanted} WHERE {column} IS NOT {wanted}", {"root": artifacts})
