"""predictions.npz: what each cell predicted for each document, small enough to travel with a report.

For each cell it has an array over the corpus's documents: 0 for a right answer, 1 for a document that was not scored,
and c + 2 for the wrong answer c. For each corpus it has the true classes and any groups. It holds no scores.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from replication.errors import InputError
from replication.experiment.store.record import check_format
from replication.tasks.classify import Predictions

PREDICTIONS_FILE = "predictions.npz"
_FORMAT = 1
_RIGHT, _UNSCORED, _FIRST_CLASS = 0, 1, 2
_MOST_BYTES, _MOST_CLASSES = 2**28, 2**16


@dataclass
class Population:
    """A corpus, as far as resampling it needs."""

    digest: str
    n_classes: int
    truth: np.ndarray  # 0 for a document that no cell scored
    groups: np.ndarray | None


class PackedPredictions:
    """The packed file, of which one cell is unpacked at a time."""

    def __init__(self, packed: bytes = b"", path: Path = Path(PREDICTIONS_FILE)) -> None:
        self.packed, self._path = packed, path
        self._populations: dict[str, Population] = {}

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / PREDICTIONS_FILE
        return cls(path.read_bytes(), path) if path.exists() else cls()

    def __contains__(self, cell: str) -> bool:
        return cell in self._corpus_of

    def population(self, cell: str) -> Population:
        if (digest := self._corpus_of[cell]) not in self._populations:
            with self._reading():
                facts = self._meta["corpora"][digest]
                truth = self._array(f"truth-{digest}", facts["classes"])
                groups = self._array(f"groups-{digest}", length=len(truth)) if facts["grouped"] else None
                if not 2 <= facts["classes"] <= _MOST_CLASSES:
                    raise ValueError("classes")
                self._populations[digest] = Population(digest, facts["classes"], truth, groups)
        return self._populations[digest]

    def predictions(self, cell: str) -> Predictions:
        """Those that count, without their folds."""
        population = self.population(cell)
        with self._reading():
            codes = self._array(cell, population.n_classes + _FIRST_CLASS, len(population.truth))
        rows = np.flatnonzero(codes != _UNSCORED)
        truth, codes = population.truth[rows], codes[rows]
        predicted = np.where(codes == _RIGHT, truth, codes - _FIRST_CLASS)
        group = None if population.groups is None else population.groups[rows]
        return Predictions(rows, np.zeros_like(rows), truth, predicted, group=group)

    @staticmethod
    def gathered(sources: Iterable[tuple[str, "PackedPredictions"]]) -> "PackedPredictions":
        """Of each cell, from the file that stands beside it."""
        packer = Packer()
        for cell, source in sources:
            if cell in source:
                population = source.population(cell)
                packer.add(
                    cell, population.digest, len(population.truth), population.n_classes, source.predictions(cell)
                )
        return packer.finish()

    @cached_property
    def _archive(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self.packed))

    @cached_property
    def _meta(self) -> dict[str, Any]:
        meta = json.loads(self._array("meta", 256).astype(np.uint8).tobytes())
        check_format(meta["format"], self._path)
        return meta

    @cached_property
    def _corpus_of(self) -> dict[str, str]:
        if not self.packed:
            return {}
        with self._reading():
            return {cell: digest for digest, facts in self._meta["corpora"].items() for cell in facts["cells"]}

    def _array(self, name: str, below: float = np.inf, length: int | None = None) -> np.ndarray:
        if self._archive.getinfo(f"{name}.npy").file_size > _MOST_BYTES:
            raise ValueError(name)
        array = np.lib.format.read_array(io.BytesIO(self._archive.read(f"{name}.npy")), allow_pickle=False)
        if array.dtype.kind != "u" or array.shape != (length or array.size,) or array.max() >= below:
            raise ValueError(name)
        return array.astype(np.int64)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            advice = "Copy it again, or delete it to get intervals from the folds alone."
            raise InputError(f"{self._path} is damaged. {advice}") from error


class Packer:
    """Packs each cell as it comes, so that memory does not grow with cells × documents."""

    def __init__(self) -> None:
        self._buffer = io.BytesIO()
        self._archive = zipfile.ZipFile(self._buffer, "w")
        self._populations: dict[str, Population] = {}
        self._cells: dict[str, list[str]] = {}

    def add(self, cell: str, digest: str, n_documents: int, n_classes: int, predictions: Predictions) -> None:
        if digest not in self._populations:
            groups = None if predictions.group is None else np.zeros(n_documents, np.int64)
            self._populations[digest] = Population(digest, n_classes, np.zeros(n_documents, np.int64), groups)
        population, rows = self._populations[digest], predictions.row
        population.truth[rows] = predictions.truth
        if population.groups is not None:
            population.groups[rows] = predictions.group
        codes, is_right = np.full(n_documents, _UNSCORED), predictions.predicted == predictions.truth
        codes[rows] = np.where(is_right, _RIGHT, predictions.predicted + _FIRST_CLASS)
        self._write(cell, codes)
        self._cells.setdefault(digest, []).append(cell)

    def finish(self) -> PackedPredictions:
        corpora = {}
        for digest, population in self._populations.items():
            self._write(f"truth-{digest}", population.truth)
            if population.groups is not None:
                self._write(f"groups-{digest}", population.groups)
            grouped = population.groups is not None
            corpora[digest] = {"classes": population.n_classes, "grouped": grouped, "cells": self._cells[digest]}
        self._write("meta", np.frombuffer(json.dumps({"format": _FORMAT, "corpora": corpora}).encode(), np.uint8))
        self._archive.close()
        return PackedPredictions(self._buffer.getvalue()) if corpora else PackedPredictions()

    def _write(self, name: str, array: np.ndarray) -> None:
        np.save(member := io.BytesIO(), array.astype(np.min_scalar_type(array.max())))
        # A ZipInfo of our own has no date, so equal results give equal bytes.
        self._archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), zipfile.ZIP_DEFLATED)
