"""Estimators that come as objects. Settings describe them, so that they have an identity like any other method."""

import math
from dataclasses import replace
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np
from sklearn.base import clone

from replication.errors import InputError, cause_of
from replication.experiment import anatomy
from replication.experiment.cell import Choice
from replication.experiment.live_code import LiveCode

# What a method's file says in directives, an object may say in attributes of the same names.
_DIRECTIVES = ("_standardize_", "_supervised_")


def given_choice(group: str, name: str, estimator: Any) -> Choice:
    """A copy is taken, so the user's object is never fitted or changed."""
    if isinstance(estimator, type):
        raise InputError(f"{group}={name} is a class. Give an object of it: {estimator.__name__}().")
    if not hasattr(estimator, "fit"):
        raise InputError(f"{group}={name} must be a name or an estimator; got a {type(estimator).__name__}.")
    try:
        copy = clone(estimator, safe=False)
    except Exception as error:  # the user's code
        raise InputError(f"{group}={name} cannot be copied for each fold: {cause_of(error)}") from error
    directives = {key: getattr(estimator, key) for key in _DIRECTIVES if hasattr(estimator, key)}
    if anatomy.reads_text(estimator):
        directives["_input_"] = "text"
    return Choice(name, _describe(copy) | directives | {"_given_": True}, LiveCode(copy).digest(), estimator=copy)


def reducer_choice(choice: Choice, dim: int) -> tuple[Choice, int]:
    """The given reducer at this dim, and the dim, which is 0 if no step takes one."""
    estimator = clone(choice.estimator, safe=False)
    if (holder := anatomy.dim_holder(estimator)) is None:
        return choice, 0
    setattr(*holder, dim)
    return replace(choice, settings=choice.settings | _describe(estimator), estimator=estimator), dim


def _describe(value: Any) -> Any:
    """As JSON that is the same in every process, and differs if the value does."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _describe(item) for key, item in value.items()}
    if isinstance(value, type | FunctionType | BuiltinFunctionType):
        return _dotted(value)
    if hasattr(value, "fit") or hasattr(value, "get_n_splits"):
        return _describe_estimator(value)
    if isinstance(value, np.ndarray) and value.ndim == 1 and len(value) <= 100:
        return _describe(value.tolist())
    return f"{type(value).__name__} {LiveCode(value).digest(with_values=True)}"


def _describe_estimator(estimator: Any) -> dict[str, Any]:
    attributes = getattr(estimator, "__dict__", {})
    parameters = estimator.get_params(deep=False) if hasattr(estimator, "get_params") else attributes
    description = {"_target_": _dotted(type(estimator)), **_describe(parameters)}
    # What is still fitted after cloning, such as the inside of a FrozenEstimator, is part of the method.
    if any(name.endswith("_") and not name.startswith("_") for name in attributes):
        description["_fitted_"] = LiveCode(estimator).digest(with_values=True)
    return description


def _dotted(named: Any) -> str:
    return f"{named.__module__}.{named.__qualname__}"
