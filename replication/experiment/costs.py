"""Timing reducers alone: uncached, on one thread, each at its own k."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from replication.experiment.cell import Cell, fingerprint
from replication.experiment.plan import Planner
from replication.experiment.reduction import collected_warnings, fit_reduction, largest_dim

_SHARES = (1 / 8, 1 / 4, 1 / 2)


def measure(cells: dict[str, Cell]) -> Iterator[dict[str, Any]]:
    """For each reducer's lowest seed: every dim on all documents, and the middle dim on random subsets."""
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for cell_id, cell in sorted(cells.items(), key=lambda item: (item[1].seed, item[1].dim, item[1].title)):
        if cell.dim:
            names = {**cell.names, "classifier": None}
            given = [cell.parameters().get(key) for key in cell.overridden if not key.startswith("classifier.")]
            families[fingerprint(cell.corpus, names, given)].setdefault(cell.dim, cell_id)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        planner = Planner(Path(folder))
        for by_dim in families.values():
            ids = [by_dim[dim] for dim in sorted(by_dim)]
            data = planner.stored_counts(cells[ids[0]])
            shuffled, middle = np.random.RandomState(0).permutation(len(data.y)), ids[(len(ids) - 1) // 2]
            # The first fit is not reported: it loads the compiled code.
            runs = [(ids[0], 1.0), *((cell_id, 1.0) for cell_id in ids), *((middle, share) for share in _SHARES)]
            for index, (cell_id, share) in enumerate(runs):
                cell, rows = cells[cell_id], np.sort(shuffled[: round(share * len(shuffled))])
                if len(rows) and cell.dim <= largest_dim(data, rows):
                    with collected_warnings():
                        seconds = fit_reduction(cell, data, rows, labels=True).seconds
                    if index:
                        yield {"cell": cell_id, "documents": len(rows), "dim": cell.dim, "seconds": seconds}
