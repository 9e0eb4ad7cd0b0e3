"""Calling MLflow with our settings, without changing those of the user's own calls."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

# MLflow takes these settings only from the environment. A value that the user has set wins.
DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",  # with MLflow's default, a server that is down costs four minutes
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


@contextmanager
def mlflow_settings(**forced: str | None) -> Iterator[Any]:
    """Yields the module. Until the block ends, it has our defaults and the `forced` variables, and logs only errors.

    A variable that is forced to None is unset.
    """
    defaults = {name: value for name, value in DEFAULTS.items() if name not in os.environ}
    with ExitStack() as undo:
        for name, value in (defaults | forced).items():
            undo.callback(_set_variable, name, os.environ.get(name))
            _set_variable(name, value)
        import mlflow

        for logger in map(logging.getLogger, ("mlflow", "alembic")):
            if logger.level < logging.ERROR:
                undo.callback(logger.setLevel, logger.level)
                logger.setLevel(logging.ERROR)
        yield mlflow


def _set_variable(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value
