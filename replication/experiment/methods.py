"""From a method's settings to a fitted estimator."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import get_tags

from replication.errors import InputError
from replication.experiment.cell import Settings
from replication.features.scaling import Densifier, Standardizer

# Keys of a method's file that speak to us, not to its constructor.
_DIRECTIVES = ("_nested_", "_standardize_", "_supervised_")


def search_also(folders: list[str]) -> None:
    """Let a worker import what the process that planned its cells could."""
    sys.path += [folder for folder in folders if folder not in sys.path]


def build(settings: Settings, seed: int | None = None) -> Any:
    """Call the `_target_`. An estimator that leaves its random_state open gets the seed."""
    try:
        built = instantiate({k: v for k, v in settings.items() if k not in _DIRECTIVES}, _convert_="all")
    except InstantiationException as error:
        if isinstance(error.__cause__, InputError | OSError):
            raise error.__cause__ from None
        reason = str(error.__cause__ or error).splitlines()[0]
        if isinstance(error.__cause__, ImportError):
            reason = f"{error.__cause__.__cause__ or reason}. Install it, or put its module in the --config-dir"
        raise InputError(f"Cannot build {settings['_target_']}: {reason}") from error
    if seed is not None and (names := _open_seeds(built)):
        built.set_params(**dict.fromkeys(names, seed))
    return built


def takes_seed(settings: Settings) -> bool:
    """Whether the seed reaches the estimator other than through its settings."""
    return bool(_open_seeds(build(settings)))


def _open_seeds(estimator: Any) -> list[str]:
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return [name for name, value in parameters.items() if name.endswith("random_state") and value is None]


def targets(settings: Any) -> Iterator[str]:
    """The dotted names of all that building these settings imports."""
    if isinstance(settings, dict):
        if "_target_" in settings:
            yield str(settings["_target_"])
            if str(settings["_target_"]).startswith("hydra.utils.get_"):
                yield from map(str, settings.get("_args_") or [settings.get("path")])
        settings = list(settings.values())
    if isinstance(settings, list):
        for child in settings:
            yield from targets(child)


def steps(estimator: Any) -> list[Any]:
    if isinstance(estimator, Pipeline):
        return [inner for _, step in estimator.steps for inner in steps(step)]
    return [estimator]


def uses_labels(settings: Settings) -> bool:
    tagged = [step for step in steps(build(settings)) if hasattr(step, "__sklearn_tags__")]
    return settings.get("_supervised_", any(get_tags(step).target_tags.required for step in tagged))


def fit(estimator: Any, X: Any, y: np.ndarray | None) -> Any:
    """Fit it, on a dense copy if it turns sparse input down. Users' estimators seldom declare which they take."""
    try:
        estimator.fit(X, y)
    except TypeError as error:
        if not (sparse.issparse(X) and "dense" in str(error).lower()):
            raise
        return make_pipeline(Densifier(), clone(estimator)).fit(X, y)
    return estimator


def fit_classifier(settings: Settings, seed: int, X: Any, y: np.ndarray) -> tuple[Any, np.ndarray]:
    """The classifier, fitted on codes 0…J−1 as XGBoost requires, and the classes that those stand for."""
    classes, codes = np.unique(y, return_inverse=True)
    classifier = build(settings, seed)
    if settings.get("_standardize_"):
        classifier = make_pipeline(Standardizer(), classifier)
    return fit(classifier, X, codes), classes
