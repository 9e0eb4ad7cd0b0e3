"""The reduced matrix, in formats that other tools read."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.errors import InputError
from replication.features.scaling import MAX_DENSE_ENTRIES
from replication.io.spreadsheet import guard


@dataclass
class Features:
    matrix: Any
    labels: np.ndarray
    ids: list[str] | None

    @property
    def is_too_large_for_text(self) -> bool:
        return sparse.issparse(self.matrix) and self.matrix.shape[0] * self.matrix.shape[1] > MAX_DENSE_ENTRIES // 10

    @property
    def names(self) -> list[str]:
        return [f"x{j + 1}" for j in range(self.matrix.shape[1])]

    def rows(self) -> Iterator[tuple[list[str], list[float], str]]:
        """For each document: a list with its id, if there are ids; its features; and its label."""
        if self.is_too_large_for_text:
            raise InputError("The unreduced matrix is too large for CSV or ARFF. Use --format npz.")
        dense = self.matrix.toarray() if sparse.issparse(self.matrix) else self.matrix
        for row, label in enumerate(self.labels.tolist()):
            yield [self.ids[row]] if self.ids else [], dense[row].tolist(), label


def _write_npz(path: Path, features: Features) -> None:
    matrix = features.matrix
    arrays = {"X": matrix}
    if sparse.issparse(matrix):  # as scipy.sparse.load_npz reads it
        arrays = {name: getattr(matrix, name) for name in ("format", "shape", "data", "indices", "indptr")}
    if features.ids:
        arrays["id"] = np.array(features.ids)
    np.savez_compressed(path, y=features.labels, **arrays)


def _write_csv(path: Path, features: Features) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*(["id"] if features.ids else []), *features.names, "label"])
        writer.writerows([*map(guard, ids), *numbers, guard(label)] for ids, numbers, label in features.rows())


def _write_arff(path: Path, features: Features) -> None:
    lines = ["@relation features", *(["@attribute id string"] if features.ids else [])]
    lines += [f"@attribute {name} numeric" for name in features.names]
    lines += [f"@attribute label {{{','.join(map(_quoted, np.unique(features.labels).tolist()))}}}", "@data"]
    for ids, numbers, label in features.rows():
        lines.append(",".join([*map(_quoted, ids), *map(repr, numbers), _quoted(label)]))
    path.write_text("\n".join([*lines, ""]), encoding="utf-8")


def _quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"


WRITERS = {"csv": _write_csv, "npz": _write_npz, "arff": _write_arff}
