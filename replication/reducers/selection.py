"""Term selection that scikit-learn lacks, or has only term by term."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_scalar, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from replication.reducers.spherical import unit_rows

_SIMILARITIES_AT_ONCE = 4_000_000


def information_gain(X: Any, y: np.ndarray) -> np.ndarray:
    """Mutual information (n_features,), in nats, between the class and whether a term is present."""
    _, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    n = len(codes)
    present = (sparse.csr_array((np.ones(n), (codes, np.arange(n)))) @ sparse.csr_array(X != 0)).toarray()

    def spread(counts: np.ndarray) -> np.ndarray:
        return xlogy(counts.sum(axis=0), counts.sum(axis=0)) - xlogy(counts, counts).sum(axis=0)

    return (spread(sizes) - spread(present) - spread(sizes[:, None] - present)) / n


def document_frequencies(X: Any) -> np.ndarray:
    return np.bincount(sparse.csr_array(X != 0).indices, minlength=X.shape[1])


def is_common(X: Any, min_share: float, at_least: int) -> np.ndarray:
    """For each term, whether that share of the documents has it. The `at_least` commonest terms always count."""
    frequencies = document_frequencies(X)
    common = frequencies >= min_share * X.shape[0]
    common[np.argsort(-frequencies, kind="stable")[:at_least]] = True
    return common


class _LowestScores(SelectorMixin, BaseEstimator):
    """Keeps the `n_components` terms with the lowest ``scores_``."""

    n_components: int
    scores_: np.ndarray

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        mask = np.zeros(len(self.scores_), dtype=bool)
        mask[np.argsort(self.scores_, kind="stable")[: self.n_components]] = True
        return mask

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class CommonestTerms(_LowestScores):
    """Keep the terms that occur in the most documents."""

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def _validate_params(self) -> None:
        check_scalar(self.n_components, "n_components", Integral, min_val=1)

    def fit(self, X: Any, y: Any = None) -> Self:
        self._validate_params()
        self.scores_ = -document_frequencies(validate_data(self, X, accept_sparse="csr"))
        return self


class LaplacianScoreSelector(_LowestScores):
    """Keep the terms that vary least between neighbouring documents (He, Cai and Niyogi, 2006).

    Documents are linked to their `n_neighbors` nearest, weighted by cosine. The score favours very rare terms, so
    `min_share` can limit the choice to terms in that share of the documents. Fitted: ``scores_``, low is good.
    """

    min_share = 0.0  # for a model that was stored without it

    def __init__(self, n_components: int = 2, n_neighbors: int = 5, min_share: float = 0.0) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.min_share = min_share

    def _validate_params(self) -> None:
        for name in ("n_components", "n_neighbors"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_scalar(self.min_share, "min_share", Real, min_val=0, max_val=1)

    def fit(self, X: Any, y: Any = None) -> Self:
        self._validate_params()
        X = sparse.csr_array(validate_data(self, X, accept_sparse="csr", dtype=np.float64, ensure_min_samples=2))
        graph = _neighbour_graph(unit_rows(X), min(self.n_neighbors, X.shape[0] - 1))
        degrees = graph.sum(axis=1)
        squares = degrees @ X.multiply(X)
        roughness = squares - X.multiply(graph @ X).sum(axis=0)
        variance = squares - (degrees @ X) ** 2 / (degrees.sum() or 1)
        has_score = (variance > 1e-12 * squares) & is_common(X, self.min_share, self.n_components)
        self.scores_ = np.divide(roughness, variance, out=np.full(X.shape[1], np.inf), where=has_score)
        return self


def _neighbour_graph(X: sparse.csr_array, n_neighbors: int) -> sparse.csr_array:
    n, transposed = X.shape[0], X.T.tocsr()
    neighbours, weights = np.empty((n, n_neighbors), dtype=np.intp), np.empty((n, n_neighbors))
    for batch in gen_batches(n, max(1, _SIMILARITIES_AT_ONCE // n)):
        cosines = (X[batch] @ transposed).toarray()
        np.fill_diagonal(cosines[:, batch], -np.inf)
        rows = np.arange(len(cosines))
        for rank in range(n_neighbors):
            nearest = cosines.argmax(axis=1)
            neighbours[batch, rank], weights[batch, rank] = nearest, np.maximum(cosines[rows, nearest], 0)
            cosines[rows, nearest] = -np.inf
    graph = sparse.csr_array((weights.ravel(), neighbours.ravel(), np.arange(n + 1) * n_neighbors), (n, n))
    return graph.maximum(graph.T)
