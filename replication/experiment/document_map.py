"""A sample of the documents on the first two principal axes of their features, small enough for every record."""

from dataclasses import dataclass
from typing import Any

import numpy as np

MOST_DOCUMENTS = 1000
_MOST_FEATURES = 1000


@dataclass
class DocumentMap:
    truth: np.ndarray  # each document's class
    positions: np.ndarray  # (documents, 2), scaled to lie between −1 and 1
    variance: np.ndarray  # each axis's share of the features' variance


def document_map(features: Any, y: np.ndarray, rows: np.ndarray) -> DocumentMap | None:
    if not isinstance(features, np.ndarray) or features.shape[1] > _MOST_FEATURES:
        return None
    rows = np.random.RandomState(0).permutation(rows)[:MOST_DOCUMENTS]
    shown = features[rows]
    if shown.shape[1] > 2:  # by their directions, or a few long rows would squeeze the rest into a dot
        shown = shown / np.maximum(np.linalg.norm(shown, axis=1, keepdims=True), np.finfo(float).tiny)
    centred = shown - shown.mean(axis=0)
    if not 0 < (largest := np.abs(centred).max()) < np.inf:
        return None
    centred = np.column_stack([centred / largest, np.zeros(len(rows))])  # one feature gets a second axis
    variances, axes = np.linalg.eigh(centred.T @ centred)
    positions = centred @ axes[:, [-1, -2]]
    scaled = (positions / np.abs(positions).max()).astype(np.float16)
    return DocumentMap(y[rows], scaled, np.maximum(variances[[-1, -2]], 0) / variances.sum())
