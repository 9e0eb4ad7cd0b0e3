"""Fitting vocabulary, weights and reducer on some rows, and keeping the features for all classifiers."""

import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from hydra.utils import get_object
from scipy import sparse

from replication.errors import first_line
from replication.experiment import diagnostics, methods
from replication.experiment.cell import Cell, fingerprint
from replication.experiment.corpus_cache import matrix_arrays, stored_matrix
from replication.experiment.fitting import fit_transformer
from replication.experiment.representation import Matrix, Representation, Texts
from replication.features.pipeline import as_features, finish, is_mostly_filled
from replication.io import storage


@dataclass
class Reduction:
    """The fitted steps. A reducer that reads text has neither vocabulary nor weighting."""

    columns: np.ndarray | None = None  # the vocabulary
    weighting: Any = None
    reducer: Any = None
    seconds: float = 0.0  # CPU time of the reducer's fit
    tuned: dict[str, Any] = field(default_factory=dict)

    def reducer_input(self, data: Representation, rows: np.ndarray) -> Any:
        if isinstance(data, Texts):
            return [data.texts[row] for row in rows]
        assert isinstance(data, Matrix)
        return self.weighting.transform(data.values[rows][:, self.columns])


@dataclass
class FitSummary:
    """What a record keeps of one reduction."""

    fit: dict[str, float]  # diagnostics
    top_terms: list[list[str]]
    warnings: dict[str, str]
    shape: tuple[int, int]
    tuned: dict[str, Any] = field(default_factory=dict)


SharedFits = dict[str, tuple[Reduction, FitSummary]]  # kept in memory, since a cache holds no estimators


@contextmanager
def collected_warnings() -> Iterator[dict[str, str]]:
    """Keep the first message of each kind of warning instead of printing it."""
    first: dict[str, str] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)
        yield first
    for warning in caught:
        first.setdefault(warning.category.__name__, first_line(warning.message))


def widened(cell: Cell, limit: float = math.inf) -> Cell:
    """The cell whose reduction this one slices. Its rank follows from this cell's settings and corpus alone."""
    settings = {key: value for key, value in cell.reducer.settings.items() if key != "_nested_"}
    if (step := cell.reducer.shared_rank) and (width := sliced_width(cell)):
        settings["n_components"] = min(math.ceil(width / step) * step, limit)
    return replace(cell, reducer=replace(cell.reducer, settings=settings))


def transform_parameters(cell: Cell) -> tuple[str, ...]:
    """Those that the reducer's own class says that its fit ignores."""
    if cell.reducer.is_given:
        return ()
    return getattr(get_object(cell.reducer.target), "__dict__", {}).get("_transform_parameters", ())


def fit_key(cell: Cell) -> list[Any]:
    """Equal for cells whose reducers are fitted alike, even if they then transform differently."""
    ignored = transform_parameters(cell)
    settings = {key: value for key, value in cell.reducer.settings.items() if key not in ignored}
    return replace(cell, reducer=replace(cell.reducer, settings=settings)).key(*cell.reducing_groups)


def sliced_width(cell: Cell) -> int | None:
    return cell.reducer.settings.get("n_components") if cell.reducer.shared_rank and cell.dim else None


def needs_dense(cell: Cell, data: Representation) -> bool:
    """Only an unreduced sparse matrix stays sparse."""
    return cell.dim > 0 or (isinstance(data, Matrix) and is_mostly_filled(data.values))


def fit_reduction(cell: Cell, data: Representation, rows: np.ndarray, labels: bool) -> Reduction:
    """Nothing outside `rows` reaches a fit."""
    y = data.labels.y[rows] if labels else None
    groups = None if data.labels.groups is None else data.labels.groups[rows]
    reduction = Reduction()
    if isinstance(data, Matrix):
        reduction.columns = data.vocabulary(rows)
        counts = data.values[rows][:, reduction.columns]
        reduction.weighting = fit_transformer(methods.build(cell.weighting, cell.seed), counts, y, groups).estimator
    training, reducer = reduction.reducer_input(data, rows), methods.build(cell.reducer, cell.seed)
    start = time.process_time()
    # Some, such as UMAP, turn supervised when they are handed labels.
    fitted = fit_transformer(reducer, training, None if cell.reducer.supervised is False else y, groups)
    return replace(reduction, reducer=fitted.estimator, seconds=time.process_time() - start, tuned=fitted.tuned)


def reduced_features(
    cell: Cell, data: Representation, train: np.ndarray | None, cache: Path, fits: SharedFits | None = None
) -> tuple[Any, FitSummary]:
    """The features of all documents and a summary of the fit, made on `train` or, without labels, on all."""
    rows = np.arange(len(data.labels.y)) if train is None else train
    wide = widened(cell, data.largest_dim(rows) if sliced_width(cell) else math.inf)
    # Seeds that build the same estimators share the entry.
    seeded = any(methods.takes_seed(wide.choices[group]) for group in cell.reducing_groups if group != "tokens")
    seed, trained_on = cell.seed if seeded else None, None if train is None else train.tolist()

    def compute() -> storage.Bundle:
        kept = fits if fits is not None and transform_parameters(wide) else {}
        if (key := fingerprint(fit_key(wide), seed, trained_on)) not in kept:
            kept[key] = _described_fit(wide, data, rows, labels=train is not None)
        return _transformed(wide, data, *kept[key])

    fitted_on = replace(wide, corpus=data.digest) if train is None else wide
    name = f"features-{fingerprint((fitted_on.key(*cell.reducing_groups), seed), trained_on)}"
    meta, arrays = storage.cached(cache, name, compute)
    summary = FitSummary(**meta)
    features = arrays["dense"] if "dense" in arrays else stored_matrix(arrays, summary.shape)
    return finish(features, sliced_width(cell), cell.decimals), summary


def _described_fit(cell: Cell, data: Representation, rows: np.ndarray, labels: bool) -> tuple[Reduction, FitSummary]:
    with collected_warnings() as raised:
        fitted = fit_reduction(cell, data, rows, labels)
    about = {"documents": len(rows), "reduce_seconds": fitted.seconds}
    if isinstance(data, Matrix):
        assert fitted.columns is not None
        terms = [data.terms[j] for j in fitted.columns]
        about |= diagnostics.describe_fit(fitted.reducer, lambda: fitted.reducer_input(data, rows))
        about |= {"terms": len(terms), "nonzeros": data.values[rows][:, fitted.columns].nnz}
    else:
        terms = diagnostics.own_terms(fitted.reducer)
        about |= diagnostics.describe_fit(fitted.reducer, lambda: None)
    return fitted, FitSummary(about, diagnostics.top_terms(fitted.reducer, terms), raised, (0, 0), fitted.tuned)


def _transformed(cell: Cell, data: Representation, fitted: Reduction, summary: FitSummary) -> storage.Bundle:
    for name in transform_parameters(cell):
        setattr(fitted.reducer, name, getattr(methods.build(cell.reducer), name))
    n_documents = len(data.labels.y)
    with collected_warnings() as raised:
        everything = fitted.reducer_input(data, np.arange(n_documents))
        features = as_features(fitted.reducer.transform(everything), needs_dense(cell, data))
    if features.ndim != 2 or features.shape[0] != n_documents:
        raise ValueError(f"transform must give a row for each of {n_documents} documents; it gave {features.shape}.")
    fit = summary.fit | {"fitted_dim": features.shape[1]}
    summary = replace(summary, fit=fit, warnings=raised | summary.warnings, shape=features.shape)
    return asdict(summary), matrix_arrays(features) if sparse.issparse(features) else {"dense": features}
