"""A digest of the user's code as this process holds it. A notebook has no file, and a file may be ahead of it."""

import hashlib
import sys
import types
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import joblib
import numpy as np

from replication.experiment.user_code import STACK, is_loose

# Set by Python or scikit-learn, and not the same from one definition or use to the next.
_INCIDENTAL = {
    *("__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__", "__annotations__"),
    *("__annotate_func__", "__annotations_cache__", "__dataclass_fields__", "__dataclass_params__", "_abc_impl"),
}


class LiveCode:
    """Walks an object: its classes and functions, the globals that those read, and so on.

    The user's loose code counts by its bytecode, and a library's by its name.
    """

    def __init__(self, root: Any) -> None:
        self.modules: set[str] = set()  # the loose ones that were met
        self._code, self._values = hashlib.sha256(), hashlib.sha256()
        self._seen: dict[int, Any] = {}  # it keeps them alive, so that no id is reused
        self._visit(root, in_code=False)

    def digest(self, with_values: bool = False) -> str:
        """Of the code and all that it reads; `with_values`, also of the data that the object itself holds."""
        values = self._values.digest() if with_values else b""
        return hashlib.sha256(self._code.digest() + values).hexdigest()[:8]

    def _add(self, part: object, in_code: bool = True) -> None:
        (self._code if in_code else self._values).update(f"{part!r}\0".encode())

    def _visit_all(self, values: Iterable[Any], in_code: bool = True) -> None:
        for value in values:
            self._visit(value, in_code)

    def _visit(self, value: Any, in_code: bool = True) -> None:
        if isinstance(value, str | bytes | int | float | complex | np.generic | None):
            return self._add(value, in_code)
        if isinstance(value, tuple):  # it holds no cycle, and Python shares equal ones as it likes
            return self._visit_all((len(value), *value), in_code)
        if id(value) in self._seen:
            return None
        self._seen[id(value)] = value
        if isinstance(value, list):
            self._visit(tuple(value), in_code)
        elif isinstance(value, dict):
            self._visit(tuple(value.items()), in_code)
        elif isinstance(value, set | frozenset):
            self._visit(tuple(sorted(value, key=repr)), in_code)
        elif isinstance(value, types.ModuleType):
            self._add(value.__name__)
        elif isinstance(value, type):
            self._visit_class(value)
        elif isinstance(value, types.FunctionType):
            self._visit_function(value)
        elif isinstance(value, types.CodeType):
            self._visit((value.co_code, value.co_names, value.co_varnames, value.co_consts))
        elif (wrapped := _wrapped(value)) is not None:
            self._visit(wrapped)
        else:
            self._visit_object(value, in_code)
        return None

    def _is_users(self, module: str | None) -> bool:
        if loose := is_loose(module or ""):
            self.modules.add(module or "")
        return loose

    def _visit_class(self, cls: type) -> None:
        if not self._is_users(cls.__module__):
            if version := _library_version(cls.__module__):
                self._add((cls.__module__, cls.__qualname__, version))
            return
        self._add(cls.__name__)
        self._visit(cls.__bases__)
        self._visit(tuple(item for item in sorted(vars(cls).items()) if item[0] not in _INCIDENTAL))

    def _visit_function(self, function: types.FunctionType) -> None:
        # What a library's decorator wraps is among the cells of its closure.
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # not filled yet
                if callable(cell.cell_contents) or is_loose(function.__globals__.get("__name__", "")):
                    self._visit(cell.cell_contents)
        if not self._is_users(function.__globals__.get("__name__")):
            return self._add((function.__module__, function.__qualname__))
        self._visit((function.__code__, function.__defaults__, function.__kwdefaults__))
        self._visit_names(sorted(_names(function.__code__)), function.__globals__, ())

    def _visit_names(self, names: list[str], namespace: dict[str, Any], inside: tuple[str, ...]) -> None:
        """The globals of these names, and what the same names reach in the user's modules among them."""
        for name in names:
            if name in namespace and not name.startswith("__"):
                value = namespace[name]
                self._visit((name, value))
                is_module = isinstance(value, types.ModuleType)
                if is_module and value.__name__ not in inside and self._is_users(value.__name__):
                    self._visit_names(names, vars(value), (*inside, value.__name__))

    def _visit_object(self, value: Any, in_code: bool) -> None:
        self._visit(type(value))
        self._add(type(value).__qualname__, in_code)
        if isinstance(value, np.ndarray) and value.dtype == object:
            self._visit(value.tolist(), in_code)
        elif hasattr(value, "fit") or is_loose(type(value).__module__):
            self._visit(getattr(value, "__dict__", None), in_code)
        else:
            with suppress(Exception):  # a lock or an open file has no state to count
                self._add(joblib.hash(value), in_code)


def _wrapped(value: Any) -> Any:
    """The functions and arguments inside one of Python's own wrappers."""
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, cached_property):
        return value.func
    if isinstance(value, types.MethodType):
        return value.__func__, value.__self__
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    return getattr(value, "__dict__", {}).get("__wrapped__")


def _names(code: types.CodeType) -> set[str]:
    inner = [_names(constant) for constant in code.co_consts if isinstance(constant, types.CodeType)]
    return set(code.co_names).union(*inner)


def _library_version(module: str) -> str | None:
    """None for our own stack, whose releases are named in each record."""
    package = module.partition(".")[0]
    return None if package in STACK else str(getattr(sys.modules.get(package), "__version__", ""))
