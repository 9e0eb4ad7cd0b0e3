"""Fills the report's tables. Rows that a table already has are kept, so a run resumes where the last one stopped."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.design_data import DEVELOPMENT
from benchmarks.diffusion.fits import INPUTS
from benchmarks.diffusion.growth import ROWS, measured
from benchmarks.diffusion.methods import CANDIDATES, COMPARED
from benchmarks.diffusion.scores import scores
from replication.io.spreadsheet import to_csv

_NOT_ENGLISH = ("thucnews",)  # so MiniLM cannot read them
Rows = Iterable[dict[str, Any]]


def candidates(out: Path, corpora: Sequence[str]) -> None:
    keys = {"corpus": [name for name in corpora if name in DEVELOPMENT], "input": INPUTS, "method": list(CANDIDATES)}
    extend(out / "candidates.csv", keys, lambda corpus, kind, name: scores(CANDIDATES[name], corpus, kind, True))


def comparison(out: Path, corpora: Sequence[str]) -> None:
    for own in corpora:
        keys = {"corpus": [own], "input": INPUTS[:1] if own in _NOT_ENGLISH else INPUTS, "method": list(COMPARED)}
        extend(out / "scores.csv", keys, lambda corpus, kind, name: scores(COMPARED[name], corpus, kind, False))


def growth(out: Path) -> None:
    extend(out / "growth.csv", {"input": INPUTS, "rows": ROWS}, measured)


def extend(path: Path, keys: dict[str, Sequence[Any]], compute: Callable[..., Rows]) -> None:
    """With the rows of each combination of the keys that the table lacks."""
    table = pd.read_csv(path) if path.exists() else None
    done = set() if table is None else set(table[list(keys)].itertuples(index=False, name=None))
    for values in product(*keys.values()):
        if values not in done:
            with threadpool_limits(1):
                rows = [dict(zip(keys, values, strict=True)) | row for row in compute(*values)]
            table = pd.concat([table, pd.DataFrame(rows)])
            (unfinished := path.with_suffix(".part")).write_text(to_csv(table, 6), encoding="utf-8")
            unfinished.replace(path)
            print(path.name, *values, sep=", ", flush=True)
