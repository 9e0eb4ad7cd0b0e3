"""Measuring what a setting costs to keep and to use: the model's bytes, and the time to transform a query."""

import contextlib
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import cloudpickle
from scipy import sparse

FLOAT_BYTES = 4
_INDEX_BYTES = 4


class _Counter:
    """A file that only counts what is written to it."""

    count = 0

    def write(self, data: Any) -> None:
        self.count += memoryview(data).nbytes


class _Pickler(cloudpickle.Pickler):
    text_bytes = 0

    def persistent_id(self, value: object) -> int | None:
        """A pickle stores a string once or again, depending on where Python keeps it. So each is counted here.

        A class counts as its name, since a pickle holds its code only in a process that cannot import it.
        """
        if isinstance(value, type):
            value = value.__name__
        if type(value) is not str:
            return None
        self.text_bytes += len(value.encode(errors="replace"))
        return 0


def stored_bytes(model: object) -> float:
    """Its size as a pickle, which is never kept or loaded. NaN if it cannot be stored."""
    pickler = _Pickler(file := _Counter(), protocol=5)
    try:
        pickler.dump(model)
    except Exception:  # the user's estimator
        return math.nan
    return file.count + pickler.text_bytes


def unquantised_bytes(features: Any) -> float:
    """Per document, in single precision. A sparse row takes a value and an index for each of its entries."""
    if sparse.issparse(features):
        return (FLOAT_BYTES + _INDEX_BYTES) * features.nnz / features.shape[0]
    return FLOAT_BYTES * features.shape[1]


def seconds_per_query(transform: Callable[[Any], object], queries: Sequence[Any]) -> float:
    """The least time for one of the queries, each transformed alone. NaN if the reducer cannot do that."""
    times = []
    with contextlib.suppress(Exception):  # the user's code
        for query in queries:
            start = time.perf_counter()
            transform(query)
            times.append(time.perf_counter() - start)
    return min(times, default=math.nan)
