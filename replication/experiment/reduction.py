"""Fitting the vocabulary, the weights and the reducer on some rows, and caching the features for all classifiers."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import FunctionTransformer

from replication.errors import first_line
from replication.experiment import diagnostics, sizes
from replication.experiment.cell import CLASSIFY, Cell, fingerprint
from replication.experiment.methods.fitting import Fitted, fit_on_labelled, fit_transformer, interleaved
from replication.experiment.methods.method import Method, method_of
from replication.experiment.representation import Matrix, Representation, Texts
from replication.experiment.store.corpus_cache import matrix_arrays, stored_matrix
from replication.features.environment import concealed, map_texts, variables_in
from replication.features.pipeline import as_features, finish
from replication.io import storage
from replication.reducers.sparse_reducer import SparseReducer
from replication.tasks.task import Split

_CACHE_VERSION = 3  # raise it when cached features of an earlier release must not be read
_ROWS_CHECKED, _ROWS_TIMED = 5, 3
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
    takes_dense: bool = False

    def given(self, data: Representation, rows: np.ndarray) -> Any:
        """These documents as the first step takes them."""
        if isinstance(data, Texts):
            return [data.texts[row] for row in rows]
        assert isinstance(data, Matrix) and self.columns is not None
        return data.block(rows, self.columns, self.takes_dense)

    def transform(self, given: Any) -> Any:
        """The reducer's output for documents that it was not fitted on."""
        return self.reducer.estimator.transform(given if self.weighting is None else self.weighting.transform(given))


@dataclass
class FitSummary:
    """What a record keeps of one reduction."""

    fit: dict[str, float]  # diagnostics
    top_terms: list[list[str]]
    warnings: dict[str, str]
    shape: tuple[int, int]
    tuned: dict[str, Any] = field(default_factory=dict)
    bytes_per_feature: float = 0.0  # of a nested reducer's model, which shrinks when it is sliced
    source: str = ""  # identifies the fit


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
        self.is_dense = cell.dim > 0 or cell.is_quantised or (isinstance(data, Matrix) and data.is_dense)
        self.takes_dense = (
            isinstance(data, Matrix) and data.is_dense and all(m.takes_dense for m in self.methods.values())
        )

    @property
    def uses_labels(self) -> bool | None:
        """False if no step gets labels, and None if those that get them may or may not use them."""
        answers = {method.uses_labels for method in self.methods.values() if self._gets_labels(method)}
        return True if True in answers else None if answers else False

    def _gets_labels(self, method: Method) -> bool:
        """One that does not say whether it needs them gets them in classification, where that costs it nothing."""
        return method.uses_labels is True or (method.uses_labels is None and self.cell.task == CLASSIFY)

    def fit(self, rows: np.ndarray, labelled: np.ndarray | None = None, whole_corpus: bool = False) -> Reduction:
        """Nothing outside `rows` reaches a fit. A step that gets labels is fitted on the `labelled` rows among them.

        A fit on the `whole_corpus` gets no labels and uses no fit_transform.
        """
        data, labels = self.data, self.data.labels
        has_label = np.isin(rows, labels.labelled if labelled is None else labelled)

        def fitted(group: str, X: Any) -> Fitted:
            method, groups = self.methods[group], None if labels.groups is None else labels.groups[rows]
            if whole_corpus or not self._gets_labels(method):
                return fit_transformer(method, self.cell.seed, X, None, groups, not whole_corpus)
            return fit_on_labelled(method, self.cell.seed, X, labels.y[rows], groups, has_label)

        columns = weighting = None
        if isinstance(data, Matrix):
            counts = data.block(rows, columns := data.vocabulary(rows), self.takes_dense)
            weights = Fitted(FunctionTransformer(), {}) if self.takes_dense else fitted("weighting", counts)
            training, weighting = weights.output(counts), weights.estimator
        else:
            assert isinstance(data, Texts)
            training = [data.texts[row] for row in rows]
        with sizes.Stopwatch() as watch:
            reducer = fitted("reducer", training)
        return Reduction(reducer, training, watch.seconds, columns, weighting, self.takes_dense)

    def widest(self, rows: np.ndarray) -> "Reducer":
        """For a nested reducer, the one whose first features are this cell's."""
        return Reducer(
            widened(self.cell, self.data.largest_dim(rows) if sliced_width(self.cell) else math.inf), self.data
        )

    def features(self, split: Split | None, cache: Path, fits: SharedFits | None = None) -> tuple[Any, FitSummary]:
        """The features of all rows, and a summary of the fit. Without a split, it is made on all documents."""
        cell, data = self.cell, self.data
        rows = data.labels.documents if split is None else split.fitted_on
        labelled = split.train if split and self.uses_labels is not False else None
        wide = self.widest(rows)
        # Seeds that build the same estimators share the entry.
        seed = cell.seed if any(method.takes_seed for method in wide.methods.values()) else None
        taught = labelled is not None and (labelled.tolist(), [*map(self._gets_labels, self.methods.values())])
        trained_on = split and (rows.tolist(), taught)

        def compute() -> storage.Bundle:
            kept = fits if fits is not None and wide.methods["reducer"].transform_parameters else {}
            if (key := fingerprint(fit_key(wide.cell), seed, trained_on)) not in kept:
                kept[key] = wide._described_fit(rows, labelled, whole_corpus=split is None)
            return wide._transformed(rows, *kept[key])

        # Without labels, corpora that label the same documents differently share the entry too.
        key = (replace(wide.cell, corpus=data.digest) if split is None else wide.cell).key(*cell.reducing_groups)
        name = f"features-{fingerprint(_CACHE_VERSION, key, seed, trained_on, self.is_dense)}"
        meta, arrays = storage.cached(cache, name, compute)
        summary = replace(FitSummary(**meta), source=name)
        features = finish(stored_matrix(arrays, summary.shape), sliced_width(cell), cell.decimals)
        if (unused := summary.shape[1] - features.shape[1]) and "model_bytes" in summary.fit:
            if summary.bytes_per_feature:
                summary.fit["model_bytes"] -= round(summary.bytes_per_feature * unused)
            else:  # only the size of the wider model is known
                del summary.fit["model_bytes"]
        return features, summary

    def _described_fit(
        self, rows: np.ndarray, labelled: np.ndarray | None, whole_corpus: bool
    ) -> tuple[Reduction, FitSummary]:
        with collected_warnings() as raised:
            fitted = self.fit(rows, labelled, whole_corpus)
        reducer, data = fitted.reducer.estimator, self.data
        about = {"documents": len(rows), "reduce_seconds": fitted.seconds}
        about |= diagnostics.describe_fit(reducer, fitted.training_input)
        if isinstance(data, Matrix):
            assert fitted.columns is not None
            terms, block = [data.terms[j] for j in fitted.columns], data.block(rows, fitted.columns, dense=True)
            about |= {"terms": len(terms), "nonzeros": int((block != 0).sum())}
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
                given = fitted.given(self.data, others)
                held_out = self._checked(fitted.transform(given), len(others), features.shape[1])
                features = interleaved([features, held_out], [train, others])
        if len(others) > 1 and self._depends_on_batch(fitted, others, held_out):
            fit["depends_on_batch"] = 1.0
            raised["BatchWarning"] = (
                f"reducer={self.cell.reducer.name} gives a document other features when it is transformed beside other "
                "documents. Its scores hold for a whole test set at once, and may not hold for single documents."
            )
        fit["fitted_dim"] = features.shape[1]
        summary = replace(summary, fit=fit, warnings=raised | summary.warnings, shape=features.shape)
        self._measure(fitted, summary, others if len(others) else train)
        conceal = partial(concealed, names=variables_in(self.cell.settings))  # a warning may quote a method's key
        return map_texts(conceal, asdict(summary)), matrix_arrays(features)

    def _measure(self, fitted: Reduction, summary: FitSummary, queries: np.ndarray) -> None:
        """Add the model's size and the time of a query. Neither includes tokenising or encoding a text."""
        reducer, data, width = fitted.reducer.estimator, self.data, summary.shape[1]
        vocabulary = []
        if isinstance(data, Matrix) and fitted.columns is not None and not data.is_dense:
            vocabulary = [data.terms[j] for j in fitted.columns]
        with warnings.catch_warnings(action="ignore"):
            given = [fitted.given(data, queries[[at]]) for at in range(min(_ROWS_TIMED, len(queries)))]
            costs = {"query_seconds": sizes.seconds_per_query(fitted.transform, given)}
        costs["model_bytes"] = sizes.stored_bytes([vocabulary, fitted.weighting, reducer])
        summary.fit |= {name: value for name, value in costs.items() if not math.isnan(value)}
        if isinstance(reducer, SparseReducer):
            summary.bytes_per_feature = sum(getattr(reducer, name).nbytes for name in reducer._per_feature) / width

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
                alone = self._checked(fitted.transform(fitted.given(self.data, rows[few])), len(few), features.shape[1])
        except Exception:  # the user's code, which cannot do without the other rows
            return True
        length = sparse.linalg.norm if sparse.issparse(features) else np.linalg.norm
        # A dense embedding, such as UMAP's, may lie far from the origin, so its size is measured from its centre.
        spread = length(features if sparse.issparse(features) else features - features.mean(axis=0))
        typical = max(spread, _ROUNDING * length(features)) * math.sqrt(len(few) / len(rows))
        return not length(alone - features[few]) <= _BATCH_TOLERANCE * typical
