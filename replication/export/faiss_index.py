"""A fitted setting as an index that plain Faiss can read and search, with the full vectors as its queries."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from replication.features.distances import COSINE, INNER_PRODUCT, comparable
from replication.features.pipeline import DocumentTransformer
from replication.quantisers.faiss_parts import linear_transform, rearrangement, with_transforms
from replication.quantisers.quantiser import HOW_TO_GET_FAISS, has_faiss

_ROWS_CHECKED, _ENTRIES_AT_ONCE = 200, 2**20
_TOLERANCE = 1e-3  # of the features' length


class NoIndexError(Exception):
    """The message says why."""


def empty_index(model: DocumentTransformer, vectors: Any) -> Any:
    """`vectors` are some of the documents' full vectors, on which the index's steps are checked against the model's."""
    if not has_faiss():
        raise NoIndexError(f"that needs Faiss. {HOW_TO_GET_FAISS}")
    if vectors is None or sparse.issparse(vectors):
        source = "a sparse matrix" if model.takes_matrix else "texts or their term counts"
        raise NoIndexError(f"Faiss takes dense vectors, and this setting starts from {source}.")
    import faiss

    transforms, width = _linear_steps(model, np.asarray(vectors[:_ROWS_CHECKED], np.float32))
    metric = faiss.METRIC_INNER_PRODUCT if model.distance_ == INNER_PRODUCT else faiss.METRIC_L2
    if model.distance_ == COSINE:
        transforms.append(faiss.NormalizationTransform(width))
    if model.quantiser_ is None:
        return with_transforms(transforms, faiss.IndexFlat(width, metric))
    if not hasattr(model.quantiser_, "to_faiss"):
        raise NoIndexError("Faiss cannot express this quantiser, which has no method to_faiss.")
    try:
        index = model.quantiser_.to_faiss(metric)
    except NotImplementedError as error:
        raise NoIndexError(f"Faiss cannot express this setting. {error}") from error
    if not type(model.quantiser_).__module__.startswith("replication."):
        _check_decoding(index, model.quantiser_, model.to_codes(model.transform_vectors(vectors[:_ROWS_CHECKED])))
    return with_transforms(transforms, index)


def _check_decoding(index: Any, quantiser: Any, codes: np.ndarray) -> None:
    """A user's index gets the quantiser's codes as they are, so it must read them in the same way."""
    reason = NoIndexError("the index from this quantiser's to_faiss does not decode the codes as the quantiser does.")
    try:
        found = index.sa_decode(np.ascontiguousarray(codes))
    except (AssertionError, RuntimeError) as error:  # codes of another size, or an index that has none
        raise reason from error
    expected = quantiser.decode(codes)
    if found.shape != expected.shape or not np.linalg.norm(found - expected) <= _TOLERANCE * np.linalg.norm(expected):
        raise reason


def add_codes(index: Any, codes: np.ndarray) -> None:
    """Past the transforms, so that the index holds exactly these codes."""
    import faiss

    if isinstance(index, faiss.IndexPreTransform):
        add_codes(faiss.downcast_index(index.index), codes)
        index.ntotal = index.index.ntotal
    else:
        index.add_sa_codes(np.ascontiguousarray(codes).view(np.uint8))


def possible_metrics(model: DocumentTransformer, index: Any) -> list[int]:
    """Those by which the filled index can be searched.

    Faiss has no cosine, and a code decodes to a little more or less than unit length. Whether the Euclidean distance or
    the inner product then comes nearer to the cosine depends on the quantiser and on how dense the collection is.
    """
    import faiss

    is_open = model.distance_ == COSINE and getattr(model.quantiser_, "serves_any_metric", False)
    return [faiss.METRIC_L2, faiss.METRIC_INNER_PRODUCT] if is_open else [index.metric_type]


def set_metric(index: Any, metric: int) -> None:
    import faiss

    index.metric_type = metric
    if isinstance(index, faiss.IndexPreTransform | faiss.IndexIDMap):
        set_metric(faiss.downcast_index(index.index), metric)


def with_positions(index: Any, positions: np.ndarray) -> Any:
    """A filled index that returns these numbers for its rows."""
    import faiss

    index.ntotal = 0  # Faiss wraps only an empty index
    mapped = faiss.IndexIDMap(index)
    index.ntotal = mapped.ntotal = len(positions)
    faiss.copy_array_to_vector(positions.astype(np.int64), mapped.id_map)
    return mapped


def _linear_steps(model: DocumentTransformer, vectors: np.ndarray) -> tuple[list[Any], int]:
    """The weights and the reducer as Faiss's transforms, and the number of features.

    A linear map is known from what it makes of 0 and of each axis. Real vectors then show whether it is linear.
    """
    width = vectors.shape[1]
    not_linear = NoIndexError("Faiss cannot express this reducer, because it is not linear.")
    try:
        offset = np.asarray(model.reduced(np.zeros((1, width), np.float32)))[0]
        matrix = sparse.vstack([sparse.csr_array(model.reduced(axes) - offset) for axes in _axes(width)]).T.tocsr()
    except MemoryError:
        raise
    except Exception as error:  # the user's reducer, which need not accept such rows
        raise not_linear from error
    found, expected = comparable(vectors @ matrix.T + offset, str(model.distance_)), model.transform_vectors(vectors)
    if not np.linalg.norm(found - expected) <= _TOLERANCE * np.linalg.norm(expected):
        raise not_linear
    only_selects = (np.diff(matrix.indptr) == 1).all() and (matrix.data == 1).all() and not offset.any()
    if not only_selects:
        return [linear_transform(matrix.toarray(), offset if offset.any() else None)], len(offset)
    is_unchanged = np.array_equal(matrix.indices, np.arange(width))
    return [] if is_unchanged else [rearrangement(width, matrix.indices)], len(offset)


def _axes(width: int) -> Iterator[np.ndarray]:
    """The rows of the identity matrix, a few at a time."""
    size = max(1, _ENTRIES_AT_ONCE // width)
    for start in range(0, width, size):
        yield np.eye(min(size, width - start), width, start, np.float32)
