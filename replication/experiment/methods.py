"""From a choice's settings to the object that they name."""

import sys
from copy import deepcopy
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from sklearn.base import clone

from replication.errors import InputError, first_line
from replication.experiment.cell import Choice, targets

_UNFITTED: dict[str, Any] = {}  # by settings


def search_also(folders: list[str]) -> None:
    """Let a worker import what the process that planned its cells could."""
    sys.path += [folder for folder in folders if folder not in sys.path]


def build(choice: Choice, seed: int | None = None) -> Any:
    """A new, unfitted object. An estimator that leaves its random_state open gets the seed."""
    built = clone(choice.estimator, safe=False) if choice.is_given else _new(choice)
    if seed is not None:
        if names := _open_seeds(built):
            built.set_params(**dict.fromkeys(names, seed))
        for splitter in _unseeded_splitters(built):
            splitter.random_state = seed
    return built


def takes_seed(choice: Choice) -> bool:
    """Whether the seed reaches the estimator other than through its settings."""
    built = build(choice)
    return bool(_open_seeds(built) or _unseeded_splitters(built))


def _new(choice: Choice) -> Any:
    """Hydra takes milliseconds, several times a fold. So an estimator of ours or scikit-learn's is copied."""
    if (key := repr(choice.arguments)) in _UNFITTED:
        return deepcopy(_UNFITTED[key])
    built = _instantiate(choice)
    if hasattr(built, "fit") and all(
        name.startswith(("replication.", "sklearn.")) for name in targets(choice.settings)
    ):
        _UNFITTED[key] = deepcopy(built)
    return built


def _instantiate(choice: Choice) -> Any:
    try:
        return instantiate(_literal(choice.arguments), _convert_="all")
    except InstantiationException as error:
        cause = error.__cause__ or error
        if isinstance(cause, InputError | OSError):
            raise cause from None
        reason = first_line(cause) or type(cause).__name__
        if isinstance(cause, ImportError) and "pip install" not in reason:
            reason = f"{cause.__cause__ or reason}. Install it, or put its module in the --config-dir"
        raise InputError(f"Cannot build {choice.target}: {reason}") from error


def _literal(settings: Any) -> Any:
    """The settings are resolved, so a ${ in them is text. Hydra would resolve it again, unless it comes as bytes."""
    if isinstance(settings, dict):
        return {key: _literal(value) for key, value in settings.items()}
    if isinstance(settings, list):
        return [_literal(item) for item in settings]
    if isinstance(settings, str) and "${" in settings:
        return {"_target_": "builtins.str", "_args_": [settings.encode(), "utf-8"]}
    return settings


def _parameters(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _open_seeds(estimator: Any) -> list[str]:
    return [name for name, value in _parameters(estimator).items() if name.endswith("random_state") and value is None]


def _unseeded_splitters(estimator: Any) -> list[Any]:
    """Those of a search's inner folds. They have no set_params."""
    splitters = [value for value in _parameters(estimator).values() if hasattr(value, "get_n_splits")]
    return [cv for cv in splitters if getattr(cv, "shuffle", True) and getattr(cv, "random_state", 0) is None]
