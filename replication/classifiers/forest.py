"""Random forests with Weka's defaults: ours, and scikit-learn's set to match."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils import check_random_state, check_scalar, gen_batches

from replication.classifiers.base import DenseClassifier, count_entropy_table
from replication.classifiers.forest_kernels import grow
from replication.classifiers.segments import index_columns
from replication.jit import kernel

_ROWS_IN_CACHE = 8192


class _Forest(DenseClassifier):
    def __init__(
        self,
        n_estimators: int = 100,
        max_features: int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _validate_params(self) -> None:
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        if self.max_features is not None:
            check_scalar(self.max_features, "max_features", Integral, min_val=1)

    def _n_candidates(self, d: int) -> int:
        return min(d, self.max_features or d.bit_length())


class ExactForestClassifier(_Forest):
    """Unpruned entropy trees on bootstrap samples, split exactly, in double precision.

    Parameters
    ----------
    n_estimators : number of trees.
    max_features : columns drawn at a node, ⌊log₂ d⌋ + 1 if None. More are drawn while none gives a gain.
    random_state : seeds the samples and the draws.
    n_jobs : threads. The result does not depend on it.

    Attributes
    ----------
    node_counts_ : (n_estimators,) size of each tree.
    """

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = self._training_data(X, y)
        n, d = X.shape
        by_class = np.argsort(y, kind="stable").astype(np.uint32)
        data = (*index_columns(X, y), y, by_class, len(self.classes_))
        xlogx, n_candidates = count_entropy_table(n), self._n_candidates(d)

        def grow_tree(seed: int) -> tuple[np.ndarray, ...]:
            draws = np.bincount(np.random.default_rng(seed).integers(n, size=n), minlength=n)
            return grow(*data, draws.astype(np.uint8), n_candidates, xlogx, seed)

        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=self.n_estimators).tolist()
        self.trees_ = Parallel(self.n_jobs, require="sharedmem")(delayed(grow_tree)(seed) for seed in seeds)
        self.node_counts_ = np.array([len(tree[0]) for tree in self.trees_])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The mean of the leaves' class shares, (n_samples, n_classes)."""
        X = self._rows(X)
        votes = np.zeros((len(X), len(self.classes_)))
        trees = [_with_sparse_leaves(tree) for tree in self.trees_]
        for batch in gen_batches(len(X), _ROWS_IN_CACHE):
            columns = X[batch].T.copy()
            for tree in trees:
                _add_votes(columns, *tree, votes[batch])
        return votes / len(self.trees_)


@kernel()
def _add_votes(
    columns: np.ndarray,
    column: np.ndarray,
    threshold: np.ndarray,
    link: np.ndarray,
    starts: np.ndarray,
    labels: np.ndarray,
    shares: np.ndarray,
    votes: np.ndarray,
) -> None:
    """The rows go down the tree together, so that each node reads one of the `columns` of X."""
    rows = np.arange(len(votes)).astype(np.uint32)
    going_right = np.empty_like(rows)
    pending = [(np.int64(0), 0, len(rows))]
    while pending:
        node, first, last = pending.pop()
        here, child = rows[first:last], np.int64(link[node])
        if column[node] < 0:
            for at in range(starts[child], starts[child + 1]):
                of_label, share = votes[:, labels[at]], shares[at]
                for i in range(len(here)):
                    of_label[here[i]] += share
            continue
        values, limit, n_left = columns[column[node]], threshold[node], np.uint64(0)
        for i in range(len(here)):  # writing each row to both lists costs less than a branch
            row = here[i]
            here[n_left] = going_right[np.uint64(i) - n_left] = row
            n_left += np.uint64(values[row] < limit)
        right = here[n_left:]
        for i in range(len(right)):
            right[i] = going_right[i]
        middle = last - len(right)
        if first < middle:
            pending.append((child, first, middle))
        if middle < last:
            pending.append((child + 1, middle, last))


def _with_sparse_leaves(tree: tuple[np.ndarray, ...]) -> tuple[np.ndarray, ...]:
    """In a model of format 1, a tree ends in a dense array of leaves × classes."""
    if tree[-1].ndim == 1:
        return tuple(tree)
    leaves = sparse.csr_array(tree[-1])
    return (*tree[:-1], leaves.indptr, leaves.indices, leaves.data)


class SklearnForest(_Forest):
    """scikit-learn's forest with the same parameters. It works in float32: standardise its input."""

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = self._training_data(X, y)
        settings = self.get_params() | {"max_features": self._n_candidates(X.shape[1])}
        self.forest_ = RandomForestClassifier(criterion="entropy", **settings).fit(X, y)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        X = self._rows(X)
        return self.forest_.predict_proba(X)
