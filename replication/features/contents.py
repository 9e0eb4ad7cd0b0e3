"""Looking through everything that a fitted object stores, and changing the texts in it."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from numbers import Number
from pathlib import Path
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from scipy import sparse

_NOT_STORED_BY_CONTENT = (type, ModuleType, FunctionType, BuiltinFunctionType)


def stored_objects(root: Any) -> Iterator[Any]:
    """The object and, once each, all that are stored with it. Numbers are left out."""
    pending, seen = [root], {}
    while pending:
        if id(item := pending.pop()) in seen or item is None or isinstance(item, (Number, *_NOT_STORED_BY_CONTENT)):
            continue
        seen[id(item)] = item  # kept alive, or a later object could get the same id
        yield item
        if isinstance(item, dict):
            pending += [*item, *item.values()]
        elif isinstance(item, list | tuple | set | frozenset):
            pending += item
        elif isinstance(item, np.ndarray):
            pending += item.ravel().tolist() if item.dtype.kind in "OU" else []
        elif isinstance(item, partial):
            pending += [item.func, item.args, item.keywords]
        elif isinstance(item, MethodType):
            pending.append(item.__self__)
        elif not (isinstance(item, str | bytes) or sparse.issparse(item)):
            state = item.__getstate__()
            pending += state.values() if isinstance(state, dict) else [state]


def change_texts(root: Any, change: Callable[[str], str]) -> None:
    """Change in place each text or path that the object stores in an attribute, a list or a dict."""
    for holder in stored_objects(root):
        values = holder if isinstance(holder, dict | list) else getattr(holder, "__dict__", {})
        for key, value in list(enumerate(values) if isinstance(values, list) else values.items()):
            if isinstance(value, str | Path) and (changed := change(str(value))) != str(value):
                values[key] = type(value)(changed)


def relocate(parts: Any, copies: dict[str, str]) -> dict[str, str]:
    """Point a loaded model at the pretrained files in its own folder, and return where they are now.

    `copies` maps paths within the model's folder to where they were at the export.
    """
    # MLflow does not tell an object where it is loaded from, but it puts the model's code/ on the import path.
    folders = [Path(entry).absolute().parent for entry in sys.path if Path(entry).name == "code"]
    places = {}
    for inner, old in copies.items():
        places[inner] = next((str(folder / inner) for folder in folders if (folder / inner).exists()), old)
        change_texts(parts, partial(_moved, old=old, new=places[inner]))
    return places


def _moved(path: str, old: str, new: str) -> str:
    return new + path.removeprefix(old) if path.startswith(old) else path
