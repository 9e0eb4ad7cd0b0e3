"""Estimators that `compare` gets as objects. They are described in settings, like a method from a config file."""

import math
import sys
import uuid
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from replication.errors import InputError, cause_of
from replication.experiment.cell import Choice
from replication.experiment.methods.building import steps
from replication.experiment.methods.method import reads_text
from replication.experiment.methods.searches import grid_parameter

# An object may have these as attributes. They mean what they mean in a method's config file.
_DIRECTIVES = ("_standardize_", "_supervised_", "_geometry_")
_DIM_PARAMETERS = ("n_components", "k")
_LIBRARIES = ("replication", "sklearn", "xgboost", "umap", "numpy", "scipy", "builtins")
_NO_CODE_OF_ITS_OWN = "5df6e0e2"  # any constant would do; stored studies have this one in their cells' IDs


def given_choice(group: str, name: str, estimator: Any) -> Choice:
    """The user's object is copied, so it is never fitted or changed.

    Its settings identify it only if it is made of library classes and plain values. Nothing can tell whether any other
    object still behaves as it did in an earlier call, so each gets an identity that no other has.
    """
    if isinstance(estimator, type):
        raise InputError(f"{group}={name} is a class. Give an object of it: {estimator.__name__}().")
    if not hasattr(estimator, "fit"):
        raise InputError(f"{group}={name} must be a name or an estimator; got a {type(estimator).__name__}.")
    try:
        copy = clone(estimator, safe=False)
    except Exception as error:  # the user's code
        raise InputError(f"{group}={name} cannot be copied for each fold: {cause_of(error)}") from error
    directives = {key: getattr(estimator, key) for key in _DIRECTIVES if hasattr(estimator, key)}
    if type(steps(estimator)[-1]).__module__.startswith("umap."):
        directives.setdefault("_geometry_", "euclidean")
    if group == "quantiser" and hasattr(estimator, "n_bytes"):
        directives["n_bytes"] = estimator.n_bytes
    if reads_text(estimator):
        directives["_input_"] = "text"
    description = _Description(copy)
    source = _NO_CODE_OF_ITS_OWN if description.is_complete else uuid.uuid4().hex[:16]
    return Choice(name, description.settings | directives | {"_given_": True}, source, estimator=copy)


def given_at_dim(choice: Choice, dim: int) -> tuple[Choice, int]:
    """The reducer at this dim, and the dim, which is 0 if no step takes one."""
    estimator = clone(choice.estimator, safe=False)
    if (holder := _dim_holder(estimator)) is None:
        return choice, 0
    setattr(*holder, dim)
    return replace(choice, settings=choice.settings | _Description(estimator).settings, estimator=estimator), dim


def _dim_holder(estimator: Any) -> tuple[Any, str] | None:
    """The last step that has n_components or k, and that parameter's name."""
    for step in reversed(steps(estimator)):
        if grid_parameter(step) and (found := _dim_holder(step.estimator)):
            return found
        for name in _DIM_PARAMETERS:
            if hasattr(step, name):
                return step, name
    return None


class _Description:
    """An estimator as JSON that is the same in every process."""

    def __init__(self, estimator: Any) -> None:
        self.is_complete = True  # so that equal settings mean equal behaviour
        self.settings = self._of(estimator)

    def _of(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or type(value) in (str, int, float, bool):
            return str(value) if isinstance(value, float) and not math.isfinite(value) else value
        if type(value) in (list, tuple):
            return [self._of(item) for item in value]
        if type(value) is dict:
            self.is_complete &= len(set(map(type, value))) < 2  # the keys 1 and "1" are written alike
            return {str(key): self._of(item) for key, item in value.items()}
        if type(value) is np.ndarray and value.ndim == 1 and len(value) <= 100:
            return self._of(value.tolist())
        if hasattr(value, "__qualname__"):  # a class or a function
            return self._name(value)
        if hasattr(value, "fit") or hasattr(value, "get_n_splits"):
            return self._of_estimator(value)
        self.is_complete = False
        return type(value).__name__

    def _of_estimator(self, estimator: Any) -> dict[str, Any]:
        attributes = getattr(estimator, "__dict__", {})
        parameters = estimator.get_params(deep=False) if hasattr(estimator, "get_params") else attributes
        # State that survives cloning, such as the fitted inside of a FrozenEstimator, or the choice of set_output.
        self.is_complete &= not any(name.endswith("_") or name == "_sklearn_output_config" for name in attributes)
        return {"_target_": self._name(type(estimator)), **self._of(dict(parameters))}

    def _name(self, code: Any) -> str:
        module = str(getattr(code, "__module__", None))
        # A closure or a bound method has a library's name too, but is not what that name leads to.
        is_importable = getattr(sys.modules.get(module), code.__qualname__, None) is code
        self.is_complete &= is_importable and module.partition(".")[0] in _LIBRARIES
        return f"{module}.{code.__qualname__}"
