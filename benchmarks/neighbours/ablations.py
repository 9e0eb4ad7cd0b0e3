"""The fuzzy neighbour embedding, each time without one of its steps."""

from typing import Any

import numpy as np
from scipy import sparse

from replication import FuzzyNeighbourEmbedding
from replication.reducers.singular import top_singular


class UnscaledTerms(FuzzyNeighbourEmbedding):
    def _term_scales(self, X: sparse.csr_array) -> np.ndarray:
        return np.ones(X.shape[1])


class UndiscountedAnchors(FuzzyNeighbourEmbedding):
    def _discounts(self, popularity: np.ndarray) -> np.ndarray:
        return np.ones(len(popularity))


class ScaledSingularAxes(FuzzyNeighbourEmbedding):
    def _axes(self, X: Any, links: sparse.csr_array, seed: int) -> np.ndarray:
        return top_singular(X, self.n_components, seed)[1]


class SingularAxes(UnscaledTerms, ScaledSingularAxes):
    """Those of plain SVD."""
