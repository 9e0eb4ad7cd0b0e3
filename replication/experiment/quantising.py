"""Passing a cell's features through its quantiser, so that no document meets a codebook that was trained on it."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from replication.errors import InputError, cause_of
from replication.experiment.cell import Cell, fingerprint
from replication.experiment.methods.method import Method, method_of
from replication.experiment.sizes import stored_bytes
from replication.io import storage
from replication.wording import counted

_TRIAL_ROWS = 300


@dataclass
class Quantised:
    decoded: np.ndarray
    bytes_per_document: int
    model_bytes: float
    seconds: float  # CPU time of one fit


def quantised(
    cell: Cell, features: np.ndarray, rows: np.ndarray, first_copy: np.ndarray, cache: Path, source: Any
) -> Quantised:
    """The quantiser learns from `rows`. `source` identifies the features, so that a slow fit serves all classifiers."""

    def compute() -> storage.Bundle:
        found = cross_fitted(method_of(cell.quantiser), cell.seed, features, rows, first_copy)
        return {name: value for name, value in vars(found).items() if name != "decoded"}, {"decoded": found.decoded}

    if cell.quantiser.spends_budget:
        meta, arrays = storage.cached(cache, f"codes-{fingerprint(source, cell.key('quantiser'), cell.seed)}", compute)
    else:
        meta, arrays = compute()
    return Quantised(arrays["decoded"], **meta)


def cross_fitted(
    method: Method, seed: int, features: np.ndarray, rows: np.ndarray, first_copy: np.ndarray
) -> Quantised:
    """The documents are divided into two halves, and each is coded by a model of the other half's training rows.

    Copies of a document stay in one half, whether they are held out or not.
    """
    features, random = features.astype(np.float32, copy=False), np.random.RandomState(seed)
    originals, copy_of = np.unique(first_copy, return_inverse=True)
    if len(trained := np.unique(copy_of[rows])) < 2:
        raise ValueError("A quantiser needs at least two different training documents.")
    half = random.randint(2, size=len(originals))
    half[random.permutation(trained)] = np.arange(len(trained)) % 2
    half, decoded, sizes, seconds = half[copy_of], np.empty_like(features), [], 0.0
    for side in (0, 1):
        quantiser, start = method.new(seed), time.process_time()
        quantiser.fit(features[rows[half[rows] != side]])
        seconds += (time.process_time() - start) / 2
        codes = checked_codes(quantiser, own := features[half == side])
        back = np.asarray(quantiser.decode(codes))
        if back.shape != own.shape or not np.isfinite(back).all():
            raise ValueError(f"decode must give back finite numbers in the shape {own.shape}; it gave {back.shape}.")
        decoded[half == side] = back
        sizes.append((codes.shape[1], stored_bytes(quantiser)))
    return Quantised(decoded, *max(sizes), seconds)


def checked_codes(quantiser: Any, features: np.ndarray) -> np.ndarray:
    """Their type and shape are what makes the measured size true."""
    codes = quantiser.encode(features.copy())
    if not (
        isinstance(codes, np.ndarray) and codes.dtype == np.uint8 and codes.ndim == 2 and len(codes) == len(features)
    ):
        found = f"{codes.dtype} in the shape {codes.shape}" if isinstance(codes, np.ndarray) else type(codes).__name__
        raise ValueError(
            f"encode must give a uint8 array with a row for each of {len(features)} documents; it gave {found}."
        )
    return codes


def code_size(method: Method, width: int) -> int:
    """The bytes that a quantiser takes for so many features, found by trying it on random ones."""
    features = np.random.RandomState(0).standard_normal((_TRIAL_ROWS, width)).astype(np.float32)
    quantiser = method.new(0)
    try:
        quantiser.fit(features)
        return checked_codes(quantiser, features[:1]).shape[1]
    except Exception as error:  # the user's code
        raise InputError(
            f"To find the dim that fits bytes=, quantiser={method.choice.name} was tried on random vectors of "
            f"{counted(width, 'feature')}, and failed: {cause_of(error)}"
        ) from error
