"""What an unfitted estimator is made of, and what that says about it."""

import dis
import inspect
from collections.abc import Iterator
from typing import Any

from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags

_DIM_PARAMETERS = ("n_components", "k")
_GRID_PARAMETERS = ("param_grid", "param_distributions")
_TRUTHFULLY_TAGGED = ("sklearn.", "replication.")


def steps(estimator: Any) -> list[Any]:
    """Those of a pipeline, however nested; otherwise the estimator itself."""
    if isinstance(estimator, Pipeline):
        return [inner for _, step in estimator.steps for inner in steps(step)]
    return [estimator]


def parts(estimator: Any) -> list[Any]:
    """The estimator and every estimator inside it."""
    inside = estimator.get_params().values() if hasattr(estimator, "get_params") else []
    return [estimator, *(part for part in inside if hasattr(part, "fit") and not isinstance(part, type))]


def grid_parameter(estimator: Any) -> str | None:
    """For a search such as GridSearchCV, the parameter that holds its candidates."""
    if not hasattr(estimator, "estimator"):
        return None
    return next((name for name in _GRID_PARAMETERS if hasattr(estimator, name)), None)


def dim_holder(estimator: Any) -> tuple[Any, str] | None:
    """The last step that has n_components or k, and that parameter's name."""
    for step in reversed(steps(estimator)):
        if grid_parameter(step) and (found := dim_holder(step.estimator)):
            return found
        for name in _DIM_PARAMETERS:
            if hasattr(step, name):
                return step, name
    return None


def reads_text(estimator: Any) -> bool:
    """Whether it holds a vectorizer, or a step that says it takes strings and no matrix."""
    for part in parts(estimator):
        if isinstance(part, CountVectorizer | HashingVectorizer) or getattr(part, "_input_", None) == "text":
            return True
        if (tags := _tags(part)) and tags.input_tags.string and not tags.input_tags.two_d_array:
            return True
    return False


def uses_labels(estimator: Any) -> bool | None:
    """None if it does not say so, but its code looks at the labels. Users' estimators seldom have tags."""
    everything = parts(estimator)
    if any((tags := _tags(part)) and tags.target_tags.required for part in everything):
        return True
    if any(_reads_second_argument(fit) for part in everything for fit in _own_fits(part)):
        return None
    return False


def _tags(estimator: Any) -> Tags | None:
    try:
        return get_tags(estimator)
    except AttributeError:  # a plain class, or a pipeline that holds one
        return None


def _own_fits(estimator: Any) -> Iterator[Any]:
    """Its ways to be fitted that are neither scikit-learn's nor ours."""
    for cls in type(estimator).__mro__:
        for name in ("fit", "fit_transform"):
            if name in vars(cls) and not cls.__module__.startswith(_TRUTHFULLY_TAGGED):
                yield inspect.unwrap(vars(cls)[name])


def _reads_second_argument(method: Any) -> bool:
    code = getattr(method, "__code__", None)
    if code is None or code.co_argcount < 3:  # compiled, or with *args
        return True
    labels = code.co_varnames[2]
    for instruction in dis.get_instructions(code):
        names = instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)
        if instruction.opname.startswith(("LOAD_FAST", "STORE_FAST_LOAD", "MAKE_CELL")) and labels in names:
            return True
    return False
