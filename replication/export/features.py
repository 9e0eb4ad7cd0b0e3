"""The reduced matrix, in formats that other tools read."""

import csv
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.errors import InputError
from replication.features.scaling import MAX_DENSE_ENTRIES
from replication.io.spreadsheet import guard


def _write_npz(path: Path, features: Any, labels: np.ndarray) -> None:
    if sparse.issparse(features):  # as scipy.sparse.load_npz reads it
        np.savez_compressed(
            path,
            format="csr",
            shape=features.shape,
            data=features.data,
            indices=features.indices,
            indptr=features.indptr,
            y=labels,
        )
    else:
        np.savez_compressed(path, X=features, y=labels)


def _dense_rows(features: Any) -> list[list[float]]:
    if sparse.issparse(features) and features.shape[0] * features.shape[1] > MAX_DENSE_ENTRIES // 10:
        raise InputError("The unreduced matrix is too large for CSV or ARFF. Add --format npz.")
    return (features.toarray() if sparse.issparse(features) else features).tolist()


def _write_csv(path: Path, features: Any, labels: np.ndarray) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*(f"x{j + 1}" for j in range(features.shape[1])), "label"])
        writer.writerows(
            [*row, guard(label)] for row, label in zip(_dense_rows(features), labels.tolist(), strict=True)
        )


def _write_arff(path: Path, features: Any, labels: np.ndarray) -> None:
    quoted = {
        label: "'" + label.replace("\\", "\\\\").replace("'", "\\'") + "'" for label in np.unique(labels).tolist()
    }
    header = ["@relation features", *(f"@attribute x{j + 1} numeric" for j in range(features.shape[1]))]
    header += [f"@attribute label {{{','.join(quoted.values())}}}", "@data"]
    rows = (
        ",".join([*map(repr, row), quoted[label]]) for row, label in zip(_dense_rows(features), labels, strict=True)
    )
    path.write_text("\n".join([*header, *rows, ""]), encoding="utf-8")


WRITERS = {"csv": _write_csv, "npz": _write_npz, "arff": _write_arff}
