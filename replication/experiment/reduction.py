"""Fitting the vocabulary, the weights and the reducer on some rows, and caching the features for all classifiers."""

import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.errors import first_line
from replication.experiment import diagnostics
from replication.experiment.cell import Cell, fingerprint
from replication.experiment.methods.fitting import Fitted, fit_transformer
from replication.experiment.methods.method import method_of
from replication.experiment.representation import Matrix, Representation, Texts
from replication.experiment.store.corpus_cache import matrix_arrays, stored_matrix
from replication.features.pipeline import as_features, finish, is_mostly_filled
from replication.io import storage

_CACHE_VERSION = 2  # raise it when cached features of an earlier release must not be read
_ROWS_CHECKED = 5
_ROUNDING = 1e-4
_BATCH_TOLERANCE = 0.01  # of the features' spread; iterative solvers stop a little differently on each batch


@dataclass
class Reduction:
    """The fitted steps. A reducer that reads text has neither a vocabulary nor a weighting."""

    reducer: Fitted
    training_input: Any  # what the reducer was fitted on
    seconds: float  # CPU time of the reducer's fit
    columns: np.ndarray | None = None  # the vocabulary
    weighting: Any = None

    def transform(self, data: Representation, rows: np.ndarray) -> Any:
        """The reducer's output for rows that it was not fitted on."""
        if isinstance(data, Texts):
            return self.reducer.estimator.transform([data.texts[row] for row in rows])
        assert isinstance(data, Matrix)
        return self.reducer.estimator.transform(self.weighting.transform(data.values[rows][:, self.columns]))


@dataclass
class FitSummary:
    """What a record keeps of one reduction."""

    fit: dict[str, float]  # diagnostics
    top_terms: list[list[str]]
    warnings: dict[str, str]
    shape: tuple[int, int]
    tuned: dict[str, Any] = field(default_factory=dict)


SharedFits = dict[str, tuple[Reduction, FitSummary]]  # kept in memory, since the cache holds no estimators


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


def sliced_width(cell: Cell) -> int | None:
    """How many of a nested reducer's first features this cell takes. None for any other reducer."""
    return cell.reducer.settings.get("n_components") if cell.reducer.shared_rank and cell.dim else None


def widened(cell: Cell, limit: float = math.inf) -> Cell:
    """The cell whose features this one slices. Its rank follows from this cell's settings and corpus alone."""
    settings = {key: value for key, value in cell.reducer.settings.items() if key != "_nested_"}
    if (step := cell.reducer.shared_rank) and (width := sliced_width(cell)):
        settings["n_components"] = min(math.ceil(width / step) * step, limit)
    return replace(cell, reducer=replace(cell.reducer, settings=settings))


def fit_key(cell: Cell) -> list[Any]:
    """Equal for cells whose reducers are fitted alike, even if they then transform differently."""
    ignored = method_of(cell.reducer).transform_parameters
    settings = {key: value for key, value in cell.reducer.settings.items() if key not in ignored}
    return replace(cell, reducer=replace(cell.reducer, settings=settings)).key(*cell.reducing_groups)


class Reducer:
    """The steps of one cell that turn its documents into features."""

    def __init__(self, cell: Cell, data: Representation) -> None:
        self.cell, self.data = cell, data
        self.methods = {group: method_of(cell.choices[group]) for group in cell.reducing_groups if group != "tokens"}
        # Only an unreduced sparse matrix stays sparse.
        self.is_dense = cell.dim > 0 or (isinstance(data, Matrix) and is_mostly_filled(data.values))

    @property
    def uses_labels(self) -> bool | None:
        answers = {method.uses_labels for method in self.methods.values()}
        return True if True in answers else None if None in answers else False

    def fit(self, rows: np.ndarray, whole_corpus: bool = False) -> Reduction:
        """Nothing outside `rows` reaches a fit. One on the `whole_corpus` gets no labels and uses no fit_transform."""
        data, labels, seed = self.data, self.data.labels, self.cell.seed
        y, groups = None if whole_corpus else labels.y[rows], None if labels.groups is None else labels.groups[rows]
        columns = weighting = None
        if isinstance(data, Matrix):
            counts = data.values[rows][:, columns := data.vocabulary(rows)]
            weights = fit_transformer(self.methods["weighting"], seed, counts, y, groups, not whole_corpus)
            training, weighting = weights.output(counts), weights.estimator
        else:
            assert isinstance(data, Texts)
            training = [data.texts[row] for row in rows]
        start = time.process_time()
        reducer = fit_transformer(self.methods["reducer"], seed, training, y, groups, not whole_corpus)
        return Reduction(reducer, training, time.process_time() - start, columns, weighting)

    def widest(self, rows: np.ndarray) -> "Reducer":
        """For a nested reducer, the one whose first features are this cell's."""
        return Reducer(
            widened(self.cell, self.data.largest_dim(rows) if sliced_width(self.cell) else math.inf), self.data
        )

    def features(self, train: np.ndarray | None, cache: Path, fits: SharedFits | None = None) -> tuple[Any, FitSummary]:
        """The features of all documents, and a summary of the fit. It is made on `train`, or else on all documents."""
        cell, data = self.cell, self.data
        rows = np.arange(len(data.labels.y)) if train is None else train
        wide = self.widest(rows)
        # Seeds that build the same estimators share the entry.
        seed = cell.seed if any(method.takes_seed for method in wide.methods.values()) else None
        trained_on = None if train is None else train.tolist()

        def compute() -> storage.Bundle:
            kept = fits if fits is not None and wide.methods["reducer"].transform_parameters else {}
            if (key := fingerprint(fit_key(wide.cell), seed, trained_on)) not in kept:
                kept[key] = wide._described_fit(rows, whole_corpus=train is None)
            return wide._transformed(rows, *kept[key])

        # Without labels, corpora that label the same documents differently share the entry too.
        key = (replace(wide.cell, corpus=data.digest) if train is None else wide.cell).key(*cell.reducing_groups)
        meta, arrays = storage.cached(cache, f"features-{fingerprint(_CACHE_VERSION, key, seed, trained_on)}", compute)
        summary = FitSummary(**meta)
        features = arrays["dense"] if "dense" in arrays else stored_matrix(arrays, summary.shape)
        return finish(features, sliced_width(cell), cell.decimals), summary

    def _described_fit(self, rows: np.ndarray, whole_corpus: bool) -> tuple[Reduction, FitSummary]:
        with collected_warnings() as raised:
            fitted = self.fit(rows, whole_corpus)
        reducer, data = fitted.reducer.estimator, self.data
        about = {"documents": len(rows), "reduce_seconds": fitted.seconds}
        about |= diagnostics.describe_fit(reducer, fitted.training_input)
        if isinstance(data, Matrix):
            assert fitted.columns is not None
            terms = [data.terms[j] for j in fitted.columns]
            about |= {"terms": len(terms), "nonzeros": data.values[rows][:, fitted.columns].nnz}
        else:
            terms = diagnostics.own_terms(reducer)
        return fitted, FitSummary(about, diagnostics.top_terms(reducer, terms), raised, (0, 0), fitted.reducer.tuned)

    def _transformed(self, train: np.ndarray, fitted: Reduction, summary: FitSummary) -> storage.Bundle:
        """The held-out rows are transformed apart, so that they cannot influence the training rows' features."""
        method, fit = self.methods["reducer"], dict(summary.fit)
        for name in method.transform_parameters:
            setattr(fitted.reducer.estimator, name, getattr(method.example, name))
        others = np.setdiff1d(np.arange(len(self.data.labels.y)), train)
        with collected_warnings() as raised:
            features = self._checked(fitted.reducer.output(fitted.training_input), len(train))
            if len(others):
                held_out = self._checked(fitted.transform(self.data, others), len(others), features.shape[1])
                stacked = (sparse.vstack if sparse.issparse(features) else np.vstack)([features, held_out])
                features = stacked[np.argsort(np.concatenate([train, others]))]
        if len(others) > 1 and self._depends_on_batch(fitted, others, held_out):
            fit["depends_on_batch"] = 1.0
            raised["BatchWarning"] = (
                f"reducer={self.cell.reducer.name} gives a document other features when it is transformed beside other "
                "documents. Its scores hold for a whole test set at once, and may not hold for single documents."
            )
        fit["fitted_dim"] = features.shape[1]
        summary = replace(summary, fit=fit, warnings=raised | summary.warnings, shape=features.shape)
        return asdict(summary), matrix_arrays(features) if sparse.issparse(features) else {"dense": features}

    def _checked(self, output: Any, n_rows: int, width: int | None = None) -> Any:
        features = as_features(output, self.is_dense)
        if features.ndim != 2 or features.shape[0] != n_rows:
            raise ValueError(f"transform must give a row for each of {n_rows} documents; it gave {features.shape}.")
        if width is not None and features.shape[1] != width:
            raise ValueError(f"The training rows got {width} features, but the held-out rows got {features.shape[1]}.")
        return features

    def _depends_on_batch(self, fitted: Reduction, rows: np.ndarray, features: Any) -> bool:
        """Whether a few of the rows get other features when they are transformed without the rest."""
        few = np.linspace(0, len(rows) - 1, min(_ROWS_CHECKED, len(rows) // 2)).astype(int)
        try:
            with warnings.catch_warnings(action="ignore"):
                alone = self._checked(fitted.transform(self.data, rows[few]), len(few), features.shape[1])
        except Exception:  # the user's code, which cannot do without the other rows
            return True
        length = sparse.linalg.norm if sparse.issparse(features) else np.linalg.norm
        # A dense embedding, such as UMAP's, may lie far from the origin, so its size is measured from its centre.
        spread = length(features if sparse.issparse(features) else features - features.mean(axis=0))
        typical = max(spread, _ROUNDING * length(features)) * math.sqrt(len(few) / len(rows))
        return not length(alone - features[few]) <= _BATCH_TOLERANCE * typical
