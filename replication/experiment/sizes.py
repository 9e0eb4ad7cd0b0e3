"""Measuring what a setting costs to keep and to use: the model's bytes, and the times to fit and to query."""

import contextlib
import math
import time
from collections.abc import Callable, Sequence
from typing import Any, Self

import cloudpickle
from numba.core import event
from scipy import sparse

FLOAT_BYTES = 4
_INDEX_BYTES = 4
_COMPILING = "numba:compiler_lock"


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


class Stopwatch(event.Listener):
    """CPU seconds of the block that it guards, without Numba's compiling. That takes UMAP a minute in each process."""

    def __enter__(self) -> Self:
        event.register(_COMPILING, self)
        self._depth, self.seconds = 0, -time.process_time()
        return self

    def __exit__(self, *error: object) -> None:
        self.seconds += time.process_time()
        event.unregister(_COMPILING, self)

    def on_start(self, compiling: event.Event) -> None:
        self.seconds += 0 if self._depth else time.process_time()
        self._depth += 1

    def on_end(self, compiling: event.Event) -> None:
        self._depth -= 1
        self.seconds -= 0 if self._depth else time.process_time()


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
