"""From a choice's settings to the object that they name, and what such an object is made of."""

import sys
from collections.abc import Iterator
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from replication.errors import InputError, first_line
from replication.experiment.cell import Choice


def extend_import_path(folders: list[str]) -> None:
    """Let a worker import whatever the process that planned its cells could."""
    sys.path += [folder for folder in folders if folder not in sys.path]


def build(choice: Choice) -> Any:
    """A new, unfitted object."""
    if choice.is_given:
        return clone(choice.estimator, safe=False)
    try:
        return instantiate(_literal(choice.arguments), _convert_="all")
    except InstantiationException as error:
        cause = error.__cause__ or error
        if isinstance(cause, InputError | OSError):
            raise cause from None
        reason = first_line(cause) or type(cause).__name__
        if isinstance(cause, ImportError) and cause.__cause__:  # Hydra could not find the target
            reason = f"{cause.__cause__}. Install it, or put its module in the --config-dir"
        raise InputError(f"Cannot build {choice.target}: {reason}") from error


def steps(estimator: Any) -> list[Any]:
    """The steps of a pipeline, however deeply nested. Any other estimator is its own only step."""
    if isinstance(estimator, Pipeline):
        return [inner for _, step in estimator.steps for inner in steps(step)]
    return [estimator]


def contents(value: Any) -> Iterator[Any]:
    """The value, and all that it holds in parameters, lists and dicts. That includes a search's candidates."""
    if isinstance(value, dict | list | tuple):
        children = list(value.values() if isinstance(value, dict) else value)
    else:
        yield value
        has_parameters = hasattr(value, "get_params") and not isinstance(value, type)
        children = list(value.get_params(deep=False).values()) if has_parameters else []
    for child in children:
        yield from contents(child)


def parts(estimator: Any) -> list[Any]:
    """The estimator and every estimator inside it."""
    return [part for part in contents(estimator) if hasattr(part, "fit") and not isinstance(part, type)]


def _literal(settings: Any) -> Any:
    """The settings are resolved, so a ${ in them is text. Hydra would resolve it again, unless it comes as bytes."""
    if isinstance(settings, dict):
        return {key: _literal(value) for key, value in settings.items()}
    if isinstance(settings, list):
        return [_literal(item) for item in settings]
    if isinstance(settings, str) and "${" in settings:
        return {"_target_": "builtins.str", "_args_": [settings.encode(), "utf-8"]}
    return settings
