"""Timing reducers alone: uncached, on one thread, each at its own k."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from replication.experiment.cell import Cell, fingerprint
from replication.experiment.diagnostics import counters
from replication.experiment.plan import Planner
from replication.experiment.reduction import Reducer, collected_warnings

_SHARES = (1 / 8, 1 / 4, 1 / 2)


@dataclass
class Timing:
    cell: str
    documents: int
    dim: int
    seconds: float
    rounds: float | None  # of a reducer that iterates


def measure(cells: dict[str, Cell], planner: Planner) -> Iterator[Timing]:
    """Each reducer at its lowest seed: every dim on all documents, and the middle dim on random subsets of them."""
    for ids in _by_reducer(cells):
        data = planner.stored_representation(cells[ids[0]])
        shuffled = np.random.RandomState(0).permutation(len(data.labels.documents))
        middle = ids[(len(ids) - 1) // 2]
        # The first fit is not reported: it loads the compiled code.
        runs = [(ids[0], 1.0), *((cell_id, 1.0) for cell_id in ids), *((middle, share) for share in _SHARES)]
        for index, (cell_id, share) in enumerate(runs):
            cell, rows = cells[cell_id], np.sort(shuffled[: round(share * len(shuffled))])
            if len(rows) and cell.dim <= data.largest_dim(rows):
                with threadpool_limits(1), collected_warnings():
                    fitted = Reducer(cell, data).fit(rows)
                if index:
                    rounds = counters(fitted.reducer.estimator).get("iterations")
                    yield Timing(cell_id, len(rows), cell.dim, fitted.seconds, rounds)


def _by_reducer(cells: dict[str, Cell]) -> list[list[str]]:
    """For each reducer on each corpus, a cell's ID for each dim, in rising order."""
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for cell_id, cell in sorted(cells.items(), key=lambda item: (item[1].seed, item[1].dim, item[1].title)):
        if cell.dim:
            names = {**cell.names, "classifier": None, "quantiser": None}
            keys = [key for key in cell.overridden if not key.startswith(("classifier.", "dataset.", "quantiser."))]
            given = [cell.parameters().get(key) for key in keys]
            families[fingerprint(cell.corpus, names, given)].setdefault(cell.dim, cell_id)
    return [[by_dim[dim] for dim in sorted(by_dim)] for by_dim in families.values()]
