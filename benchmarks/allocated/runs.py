"""Filling a table of scores, one fit at a time, so that a run can be stopped and resumed."""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.allocated import trial, vector_sets
from replication.io.spreadsheet import to_csv

BUDGETS = (16, 32, 64)
_KEY = ["set", "bytes", "method"]


def fill(
    path: Path,
    sets: Sequence[str],
    budgets: Sequence[int],
    methods: dict[str, Callable[[int], tuple[Any, Any]]],
    halves: Sequence[str],
) -> None:
    """Adds the rows that the file lacks."""
    rows = pd.read_csv(path).to_dict("records") if path.exists() else []
    for name in sets:
        done = {tuple(row[key] for key in _KEY) for row in rows}
        if not (missing := [key for key in product([Path(name).name], budgets, methods) if key not in done]):
            continue
        data = vector_sets.load(name)
        for key in missing:
            reducer, quantiser = methods[key[2]](key[1])
            if quantiser is not None:  # so that loading its library is not timed, and the library's threads are limited
                quantiser._validate_params()
            with threadpool_limits(1):
                found = trial.scores(data, reducer, quantiser, halves)
            rows += [dict(zip(_KEY, key, strict=True)) | row for row in found]
            unfinished = path.with_suffix(".part")
            unfinished.write_text(to_csv(pd.DataFrame(rows), 6), encoding="utf-8")
            unfinished.replace(path)
            print(*key, f"{found[-1]['neighbour_recall']:.3f}", flush=True)
