"""Looking through everything that a fitted object stores."""

from collections.abc import Iterator
from functools import partial
from numbers import Number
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
