"""Fitting vocabulary, weights and reducer on some rows, and keeping the features for all classifiers."""

import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.experiment import diagnostics, methods, storage
from replication.experiment.cell import Cell, fingerprint
from replication.experiment.counts import Counts
from replication.features.pipeline import as_features, finish, is_mostly_filled


@dataclass
class Reduction:
    columns: np.ndarray  # the vocabulary
    weighting: Any
    reducer: Any
    seconds: float  # CPU time of the reducer's fit


@contextmanager
def collected_warnings() -> Iterator[dict[str, str]]:
    """Keep the first message of each kind of warning instead of printing it."""
    first: dict[str, str] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)
        yield first
    for warning in caught:
        first.setdefault(warning.category.__name__, str(warning.message).strip().partition("\n")[0])


def largest_dim(data: Counts, rows: np.ndarray) -> int:
    """A reduction has no more dimensions than non-empty documents, or than terms."""
    block = data.matrix[rows][:, data.vocabulary(rows)]
    return int(min(np.count_nonzero(np.diff(block.indptr)), block.shape[1]))


def widened(cell: Cell, limit: float = math.inf) -> Cell:
    """The cell whose reduction this one slices. Its rank follows from this cell's settings and corpus alone."""
    reducer = dict(cell.settings["reducer"])
    if (step := reducer.pop("_nested_", None)) and cell.dim:
        reducer["n_components"] = min(math.ceil(reducer["n_components"] / step) * step, limit)
    return replace(cell, settings={**cell.settings, "reducer": reducer})


def fit_reduction(cell: Cell, data: Counts, rows: np.ndarray, labels: bool) -> Reduction:
    """Nothing outside `rows` reaches a fit."""
    columns, y = data.vocabulary(rows), data.y[rows] if labels else None
    counts = data.matrix[rows][:, columns]
    weighting = methods.fit(methods.build(cell.settings["weighting"], cell.seed), counts, y)
    weights, reducer = weighting.transform(counts), methods.build(cell.settings["reducer"], cell.seed)
    start = time.process_time()
    reducer = methods.fit(reducer, weights, y)
    return Reduction(columns, weighting, reducer, time.process_time() - start)


def sliced_width(cell: Cell) -> int | None:
    reducer = cell.settings["reducer"]
    return reducer["n_components"] if reducer.get("_nested_") and cell.dim else None


def reduced_features(cell: Cell, data: Counts, train: np.ndarray | None, cache: Path) -> tuple[Any, dict[str, Any]]:
    """The features of all documents and a description of the fit, made on `train` or, without labels, on all."""
    rows = np.arange(len(data.y)) if train is None else train
    wide = widened(cell, largest_dim(data, rows) if sliced_width(cell) else math.inf)

    def compute() -> storage.Bundle:
        with collected_warnings() as raised:
            fitted = fit_reduction(wide, data, rows, labels=train is not None)
            weights = fitted.weighting.transform(data.matrix[:, fitted.columns])
            features = as_features(
                fitted.reducer.transform(weights), dense=cell.dim > 0 or is_mostly_filled(data.matrix)
            )
        about = diagnostics.describe_fit(fitted.reducer, weights[rows])
        about |= {"documents": len(rows), "terms": len(fitted.columns)}
        about |= {"nonzeros": data.matrix[rows][:, fitted.columns].nnz, "reduce_seconds": fitted.seconds}
        about |= {"fitted_dim": features.shape[1]}
        top_terms = diagnostics.top_terms(fitted.reducer, [data.terms[j] for j in fitted.columns])
        meta = {"fit": about, "top_terms": top_terms, "warnings": raised, "shape": features.shape}
        if sparse.issparse(features):
            return meta, {"data": features.data, "indices": features.indices, "indptr": features.indptr}
        return meta, {"dense": features}

    # Seeds that build the same estimators share the entry.
    seeded = [methods.takes_seed(wide.settings[group]) for group in ("weighting", "reducer")]
    key = (wide.key("tokens", "weighting", "reducer"), cell.seed if any(seeded) else None)
    name = f"features-{fingerprint(key, None if train is None else train.tolist())}"
    meta, arrays = storage.cached(cache, name, compute)
    if "dense" in arrays:
        features = arrays["dense"]
    else:
        features = sparse.csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=meta["shape"])
        features.check_format()
    return finish(features, sliced_width(cell), cell.settings["decimals"]), meta
