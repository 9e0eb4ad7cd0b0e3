"""Finding training documents among all that a model stores, whichever estimator keeps them."""

from collections.abc import Iterator
from contextlib import suppress
from numbers import Number
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.pipeline import Pipeline

from replication.features.contents import stored_objects
from replication.features.pipeline import DocumentTransformer

_SHORTEST_TEXT = 20  # in characters. A shorter document may equal a term or a setting by chance
_TOLERANCE = 1e-6  # a copy in single precision still matches
_SKETCH_WIDTH = 6


def count_held(model: DocumentTransformer, documents: Any, matrix: Any, features: Any) -> int:
    """How many training documents the model holds, as texts or as rows at any stage of its pipeline.

    `matrix` is their term counts or embeddings in the model's columns, or None if the reducer reads texts.
    """
    classifier = getattr(model, "classifier", None)
    given = documents if matrix is None else model.weighting.transform(matrix)
    stages = [matrix, *_inputs_of_steps(model.reducer, given), *_inputs_of_steps(classifier, features)]
    stages = [stage for stage in stages if _is_matrix(stage)]
    n, widths = features.shape[0], {stage.shape[1] for stage in stages}
    stored = list(stored_objects([model.weighting, model.reducer, model.quantiser_, classifier]))
    tables = [table for table in map(_as_matrix, stored) if table is not None]
    # An entry for each document gives them away even in a form that we cannot reproduce, unless it is one per column.
    if n not in widths and any(len(item) == n for item in stored if _is_list_of_texts(item)):
        return n
    if n not in widths and any(table.shape[0] == n and table.shape[1] > 1 for table in tables):
        return n
    counts = [_count_rows(stage, [*tables, *(table.T for table in tables)]) for stage in stages]
    if isinstance(documents, list):
        texts = {part for item in stored if isinstance(item, str) for part in (item, *item.splitlines())}
        texts = {_plain(text) for text in texts if len(text) >= _SHORTEST_TEXT}
        counts.append(len(texts & set(map(_plain, documents))))
    return max(counts, default=0)


def _inputs_of_steps(estimator: Any, X: Any) -> Iterator[Any]:
    yield X
    steps = [step for _, step in estimator.steps] if isinstance(estimator, Pipeline) else []
    for number, step in enumerate(steps, 1):
        yield from _inputs_of_steps(step, X)
        if number < len(steps) and hasattr(step, "transform"):
            X = step.transform(X)


def _is_matrix(item: Any) -> bool:
    is_array = sparse.issparse(item) or isinstance(item, np.ndarray)
    return is_array and item.ndim == 2 and item.dtype.kind in "biuf" and min(item.shape) > 0


def _as_matrix(item: Any) -> Any:
    """A matrix, or a collection of equally long rows as a matrix. None for anything else."""
    rows = list(item.values()) if isinstance(item, dict) else item
    if isinstance(rows, list | tuple) and rows:
        with suppress(ValueError):  # the rows differ in length
            if all(map(sparse.issparse, rows)):
                item = sparse.vstack([row.reshape(1, -1) if row.ndim == 1 else row for row in rows], "csr")
            elif all(isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1 for row in rows):
                item = np.array(rows) if all(isinstance(row[-1], Number) for row in rows if len(row)) else None
    return item if _is_matrix(item) else None


def _is_list_of_texts(item: Any) -> bool:
    """Each text may also be a collection of its words."""
    if not isinstance(item, list | tuple):
        return isinstance(item, np.ndarray) and item.ndim == 1 and _is_list_of_texts(item[:100].tolist())
    words = (word for text in item for word in (text if isinstance(text, list | tuple | set | dict) else [text]))
    return any(isinstance(text, str | list | tuple | set | dict) and text for text in item) and all(
        isinstance(word, str) for word in words
    )


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _count_rows(training: Any, tables: list[Any]) -> int:
    """How many distinct training rows are among those of the tables."""
    if not (stored := [_sketch(table) for table in tables if table.shape[1] == training.shape[1]]):
        return 0
    candidates = np.vstack(stored)
    distances, nearest = KDTree(np.unique(_sketch(training), axis=0)).query(candidates)
    return len(set(nearest[distances <= _TOLERANCE * np.linalg.norm(candidates, axis=1)]))


def _sketch(rows: Any) -> np.ndarray:
    """A random projection, under which equal rows stay equal. So do multiples of a row, unless it is very short."""
    width = rows.shape[1]
    sketch = np.asarray(rows @ np.random.default_rng(0).normal(size=(width, _SKETCH_WIDTH)))
    # A row with a single nonzero entry may equal another by chance.
    is_telling = np.asarray((rows != 0).sum(axis=1)).ravel() >= min(width, 2)
    sketch = sketch[is_telling & np.isfinite(sketch).all(axis=1)]
    return sketch / np.linalg.norm(sketch, axis=1, keepdims=True) if width > 3 else sketch
