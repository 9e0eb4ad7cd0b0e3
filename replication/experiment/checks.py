"""Refusing a method that cannot do its part, before any work starts."""

from typing import Any

from sklearn.base import BaseEstimator
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from replication.classifiers.functional_tree import FunctionalTreeClassifier
from replication.errors import InputError
from replication.experiment import anatomy, methods, tuning
from replication.experiment.cell import Cell, Choice
from replication.features.scaling import MAX_DENSE_ENTRIES
from replication.features.tokens import is_encoder

_NEEDS = {"weighting": "transform", "reducer": "transform", "classifier": "predict"}
_MANY_CLASSES = 100
_READS_TEXT = "Make it the first step of a reducer, and put _input_: text in that reducer's file."


def check_method(group: str, choice: Choice, seed: int) -> None:
    name, method = f"{group}={choice.name}", methods.build(choice, seed)
    if choice.settings.get("_input_", "matrix") not in ("matrix", "text"):
        raise InputError(f"{name}: _input_ must be matrix or text; got {choice.settings['_input_']!r}.")
    if group == "tokens":
        return _check_tokens(name, method)
    does_its_part = hasattr(method, _NEEDS[group]) or (group == "reducer" and tuning.is_judged_by_classifier(method))
    if not (hasattr(method, "fit") and does_its_part):
        raise InputError(f"{name} must have the methods fit and {_NEEDS[group]}.")
    if group != "reducer" and (choice.reads_text or anatomy.reads_text(method)):
        raise InputError(f"{name} reads text, and a {group} gets a matrix. {_READS_TEXT}")
    if not choice.reads_text and anatomy.reads_text(method):
        raise InputError(f"{name} reads text. Put _input_: text in its file.")
    for step in anatomy.steps(method):
        _check_parameters(name, step)


def check_unreduced(cell: Cell, shape: tuple[int, int]) -> None:
    reducer, classifier = methods.build(cell.reducer), methods.build(cell.classifier)
    unreduced = isinstance(reducer, FunctionTransformer) and reducer.func is None
    declared = cell.classifier.source is None  # users' own estimators seldom have tags
    n, m = shape
    if unreduced and declared and n * m > MAX_DENSE_ENTRIES and not get_tags(classifier).input_tags.sparse:
        raise InputError(
            f"classifier={cell.classifier.name} needs dense input, and the unreduced {n:,} × {m:,} matrix "
            "is too large for that. Use logistic, xgboost or decision_tree with reducer=none."
        )


def refuses_signs(reducer: Choice) -> bool:
    """Whether it is known to take no negative values."""
    from sklearn.feature_selection import chi2  # slow to import, and few sweeps ask

    first = anatomy.steps(methods.build(reducer))[0]
    is_tagged = isinstance(first, BaseEstimator) and get_tags(first).input_tags.positive_only
    return is_tagged or getattr(first, "score_func", None) is chi2


def slow_remark(cell: Cell, n_classes: int) -> str | None:
    if n_classes >= _MANY_CLASSES and isinstance(methods.build(cell.classifier), FunctionalTreeClassifier):
        return (
            f"classifier={cell.classifier.name} fits a model for each of {n_classes} classes at every node, so a cell "
            "may take minutes. random_forest and logistic are much quicker here."
        )
    return None


def _check_tokens(name: str, tokens: Any) -> None:
    if is_encoder(tokens) or callable(tokens):
        return
    if hasattr(tokens, "fit"):
        raise InputError(
            f"{name} is a vectorizer or another estimator that is fitted, and tokens are computed once, for the whole "
            f"corpus. {_READS_TEXT} It is then fitted on each training fold."
        )
    raise InputError(f"{name} must be a function from a text to its tokens, or have a method encode(texts).")


def _check_parameters(name: str, step: Any) -> None:
    declares_rules = hasattr(step, "_parameter_constraints") or type(step).__module__.startswith("replication.")
    if declares_rules and hasattr(step, "_validate_params"):
        try:
            step._validate_params()
        except (ValueError, TypeError) as error:
            raise InputError(f"{name}: {error}") from error
