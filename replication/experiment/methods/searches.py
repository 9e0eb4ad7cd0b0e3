"""Searches such as GridSearchCV, run so that nothing leaks into their inner folds."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.pipeline import Pipeline, make_pipeline

from replication.experiment.group_folds import group_folds
from replication.experiment.methods.building import steps
from replication.features.scaling import Standardizer

_STEP = "after_standardizing"
_PREFIX = f"{_STEP}__"


def grid_parameter(estimator: Any) -> str | None:
    """The name of the parameter that holds a search's candidates; None for an estimator that is no search."""
    if not hasattr(estimator, "estimator"):
        return None
    return next((name for name in ("param_grid", "param_distributions") if hasattr(estimator, name)), None)


def with_standardizer(classifier: Any) -> Any:
    """For a search, the standardiser goes inside, where each inner fold fits its own."""
    if not (name := grid_parameter(classifier)):
        return make_pipeline(Standardizer(), classifier)
    grid = getattr(classifier, name)
    grids = [grid] if isinstance(grid, dict) else grid
    setattr(classifier, name, [{_PREFIX + key: values for key, values in one.items()} for one in grids])
    if getattr(classifier, "resource", "n_samples") != "n_samples":  # of a halving search
        classifier.resource = _PREFIX + classifier.resource
    classifier.estimator = Pipeline([("standardizer", Standardizer()), (_STEP, classifier.estimator)])
    return classifier


def with_inner_folds(estimator: Any) -> list[Any]:
    """The steps that cross-validate on their own, such as a search or LogisticRegressionCV."""
    return [step for step in steps(estimator) if hasattr(step, "cv") and not isinstance(step.cv, str)]


@contextmanager
def grouped_inner_folds(estimator: Any, y: np.ndarray | None, groups: np.ndarray | None) -> Iterator[None]:
    """Inside this block, the estimator's own cross-validation keeps each group in one fold."""
    original = [] if groups is None else [(step, step.cv) for step in with_inner_folds(estimator)]
    try:
        for step, cv in original:
            assert groups is not None
            step.cv = _grouped_folds(cv, np.zeros(len(groups)) if y is None else y, groups)
        yield
    finally:
        for step, cv in original:
            step.cv = cv


def _grouped_folds(cv: Any, y: np.ndarray, groups: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The user's own folds if they respect the groups, and otherwise as many that do."""
    with warnings.catch_warnings(action="ignore"):  # that this splitter ignores groups
        folds = list(check_cv(cv, y, classifier=True).split(y, y, groups))
    if not any(np.isin(groups[test], groups[train]).any() for train, test in folds):
        return folds
    count = min(max(len(folds), 2), len(np.unique(groups)))
    return group_folds(y, groups, count, seed=None)


def chosen_parameters(fitted: Any) -> dict[str, Any]:
    chosen = {}
    for step in steps(fitted):
        for name, value in getattr(step, "best_params_", {}).items():
            value = value.item() if isinstance(value, np.generic) else value
            chosen[name.removeprefix(_PREFIX)] = value if isinstance(value, str | int | float | None) else repr(value)
    return chosen


def ends_in_scorer(reducer: Any) -> bool:
    """Whether it is a search over a pipeline whose last step is a classifier that only scores the candidates."""
    if not grid_parameter(reducer):
        return False
    *reducing, last = steps(reducer.estimator)
    return bool(reducing) and hasattr(last, "predict") and not hasattr(last, "transform")


def best(fitted: Any, as_reducer: bool) -> Any:
    """The fitted estimator, with each search replaced by the best candidate that it found."""
    if isinstance(fitted, Pipeline):
        fitted.steps = [(name, best(step, as_reducer)) for name, step in fitted.steps]
    elif grid_parameter(fitted):
        found = fitted.best_estimator_
        return found[:-1] if as_reducer and ends_in_scorer(fitted) else found
    return fitted
