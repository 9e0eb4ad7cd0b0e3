"""Quantisers that Faiss trains and applies. They need the extra "faiss"."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_scalar

from replication.quantisers.faiss_parts import rearrangement, with_transforms
from replication.quantisers.quantiser import FEATURES_PER_BYTE, HOW_TO_GET_FAISS, Quantiser, has_faiss

_CENTROIDS = 256


class FaissQuantiser(Quantiser):
    """Fitted: ``index_``, the trained and empty index as bytes, so that a model can be stored without a pickle."""

    random_state: Any

    def _validate_params(self) -> None:
        if not has_faiss():
            raise ValueError(f"This quantiser needs the extra. {HOW_TO_GET_FAISS}")
        import faiss  # noqa: F401 (loaded now, so that a sweep can limit its threads)

    def _fit(self, X: np.ndarray) -> int:
        import faiss

        index = self._trained(X, check_random_state(self.random_state).randint(2**31 - 1))
        self.index_ = faiss.serialize_index(index)
        return index.sa_code_size()

    @abstractmethod
    def _trained(self, X: np.ndarray, seed: int) -> Any: ...

    def _encode(self, X: np.ndarray) -> np.ndarray:
        return self._index().sa_encode(X)

    def _decode(self, codes: np.ndarray) -> np.ndarray:
        return self._index().sa_decode(codes)

    def _index(self) -> Any:
        import faiss

        return faiss.deserialize_index(self.index_)

    def to_faiss(self, metric: int) -> Any:
        index = self._index()
        index.metric_type = index.index.metric_type = metric
        return index


class ProductQuantiser(FaissQuantiser):
    """Product quantisation (Jégou, Douze and Schmid, 2011): each byte names one of 256 centroids for some features.

    The features are dealt out to the bytes in turn. In consecutive runs, the first byte would get all the leading
    principal components. Zeros fill up a number of features that `n_bytes` does not divide.
    """

    def __init__(self, n_bytes: int = 8, *, random_state: Any = 0) -> None:
        self.n_bytes = n_bytes
        self.random_state = random_state

    def _validate_params(self) -> None:
        super()._validate_params()
        check_scalar(self.n_bytes, "n_bytes", Integral, min_val=1)

    def _trained(self, X: np.ndarray, seed: int) -> Any:
        import faiss

        if X.shape[1] < self.n_bytes:
            raise ValueError(f"n_bytes={self.n_bytes} exceeds n_features={X.shape[1]}.")
        transform = self._transform(X.shape[1], seed)
        codes = faiss.IndexPQ(transform.d_out, int(self.n_bytes), 8)
        _configure(codes.pq, seed)
        index = with_transforms([transform], codes)
        # Faiss wants a row for each centroid. With repeated rows, the surplus centroids are copies.
        rows = X if len(X) >= _CENTROIDS else np.resize(X, (_CENTROIDS, X.shape[1]))
        with _distances_by_matrix_products():
            index.train(rows)
        return index

    def _transform(self, width: int, seed: int) -> Any:
        padded = self.n_bytes * -(-width // self.n_bytes)
        return rearrangement(width, np.arange(padded).reshape(-1, self.n_bytes).T.ravel())


class OptimisedProductQuantiser(ProductQuantiser):
    """OPQ (Ge, He, Ke and Sun, 2013): product quantisation after a learnt rotation.

    The rotation keeps at most `features_per_byte` features for each byte.
    """

    features_per_byte = FEATURES_PER_BYTE  # for stored models that lack it

    def __init__(self, n_bytes: int = 8, *, features_per_byte: int = FEATURES_PER_BYTE, random_state: Any = 0) -> None:
        super().__init__(n_bytes, random_state=random_state)
        self.features_per_byte = features_per_byte

    def _validate_params(self) -> None:
        super()._validate_params()
        check_scalar(self.features_per_byte, "features_per_byte", Integral, min_val=1)

    def _transform(self, width: int, seed: int) -> Any:
        import faiss

        n_bytes = int(self.n_bytes)
        rotation = faiss.OPQMatrix(width, n_bytes, n_bytes * min(-(-width // n_bytes), int(self.features_per_byte)))
        inner = faiss.ProductQuantizer(rotation.d_out, n_bytes, 8)
        _configure(inner, seed)
        rotation.pq = inner
        faiss.add_to_referenced_objects(rotation, inner)  # type: ignore[attr-defined]
        return rotation


class RaBitQuantiser(FaissQuantiser):
    """RaBitQ (Gao and Long, 2024): a bit for each feature after a random rotation, and 8 bytes of corrections."""

    serves_any_metric = False

    def __init__(self, *, random_state: Any = 0) -> None:
        self.random_state = random_state

    def _trained(self, X: np.ndarray, seed: int) -> Any:
        import faiss

        rotation = faiss.RandomRotationMatrix(X.shape[1], X.shape[1])
        rotation.init(seed)
        index = with_transforms([rotation], faiss.IndexRaBitQ(X.shape[1]))
        index.train(X)
        return index

    def to_faiss(self, metric: int) -> Any:
        if (index := self._index()).metric_type != metric:
            raise NotImplementedError("RaBitQ's codes for the inner product differ from those that the study scored.")
        return index


@contextmanager
def _distances_by_matrix_products() -> Iterator[None]:
    """By default Faiss uses them only for tens of thousands of rows, and k-means on fewer is ten times as slow."""
    import faiss

    settings = faiss.cvar  # type: ignore[attr-defined]
    before, settings.distance_compute_blas_threshold = settings.distance_compute_blas_threshold, 1
    try:
        yield
    finally:
        settings.distance_compute_blas_threshold = before


def _configure(quantiser: Any, seed: int) -> None:
    quantiser.cp.seed = seed
    quantiser.cp.min_points_per_centroid = 1  # or Faiss prints a warning for each byte on a small collection
