"""What our reducers have in common."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data


class SparseReducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer of dense or sparse matrices with one output per row of ``components_``."""

    components_: np.ndarray
    _per_feature: tuple[str, ...] = ()  # the fitted arrays that shrink when only the first features are used

    def _checked(self, X: Any, *, reset: bool) -> Any:
        if not reset:
            check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=reset)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def check_rank(n_components: int, shape: tuple[int, int]) -> None:
    if n_components > min(shape):
        raise ValueError(f"n_components={n_components} exceeds n_samples={shape[0]} or n_features={shape[1]}.")
