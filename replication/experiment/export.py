"""One setting, fitted on a whole corpus and written out for use elsewhere."""

import csv
import json
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from replication.corpora.spreadsheet import guard
from replication.errors import InputError
from replication.experiment import methods, provenance
from replication.experiment.cell import GROUPS, Cell
from replication.experiment.plan import Planner
from replication.experiment.reduction import fit_reduction, largest_dim, sliced_width, widened
from replication.experiment.sources import source_files
from replication.experiment.store import import_mlflow
from replication.experiment.study import FORMAT_VERSION
from replication.features.pipeline import DocumentClassifier, is_mostly_filled
from replication.features.scaling import MAX_DENSE_ENTRIES

_REQUIREMENTS = "mlflow numpy scipy scikit-learn numba regex snowballstemmer skops scikit-fuzzy xgboost xgboost-cpu"


def export(cell: Cell, folder: Path, formats: Iterable[str], adapt: bool) -> Cell:
    folder.absolute().parent.mkdir(parents=True, exist_ok=True)
    # Made beside its destination and renamed, so that a failure leaves nothing behind.
    with tempfile.TemporaryDirectory(dir=folder.absolute().parent) as scratch:
        planner, draft = Planner(Path(scratch)), Path(scratch, "export")
        [cell] = planner.plan([cell], adapt)
        with threadpool_limits(1):
            model, features, labels = _fit(cell, planner)
        draft.mkdir()
        for kind in formats:
            _WRITERS[kind](draft / f"features.{kind}", features, labels)
        _save_model(model, cell, draft / "model", Path(scratch, "code"))
        about = {"format": FORMAT_VERSION, "cell": asdict(cell), "provenance": provenance.collect()}
        (draft / "export.json").write_text(json.dumps(about, indent=1))
        draft.replace(folder)
    return cell


def _fit(cell: Cell, planner: Planner) -> tuple[DocumentClassifier, Any, np.ndarray]:
    data, documents = planner.counts(cell), planner.corpus(cell).documents
    rows = np.arange(len(data.y))
    fitted = fit_reduction(widened(cell, largest_dim(data, rows)), data, rows, labels=True)
    is_text = isinstance(documents, list)
    model = DocumentClassifier(
        methods.build(cell.settings["tokens"]) if is_text else None,
        np.array(data.terms, dtype=object)[fitted.columns] if is_text else fitted.columns,
        fitted.weighting,
        fitted.reducer,
        {
            "dense": cell.dim > 0 or is_mostly_filled(data.matrix),
            "width": sliced_width(cell),
            "decimals": cell.settings["decimals"],
        },
    )
    features, names = model.transform(documents), np.array(data.classes)
    model.classifier, classes = methods.fit_classifier(cell.settings["classifier"], cell.seed, features, data.y)
    model.labels = names[classes]
    return model, features, names[data.y]


def _save_model(model: DocumentClassifier, cell: Cell, path: Path, code: Path) -> None:
    """In skops' format, which is no pickle, with our package and the user's modules, so it needs no checkout."""
    from skops import io

    mlflow = import_mlflow()
    shutil.copytree(
        Path(__file__).parents[1], code / "replication", ignore=shutil.ignore_patterns("__pycache__", "data", "conf")
    )
    for module, source in (item for group in GROUPS for item in source_files(cell.settings[group]).items()):
        target = (
            code.joinpath(*module.split("."), source.name)
            if source.stem == "__init__"
            else code.joinpath(*module.split(".")[:-1], source.name)
        )
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
    found = [d for name in _REQUIREMENTS.split() for d in metadata.distributions(name=name)]
    mlflow.sklearn.save_model(
        model,
        str(path),
        code_paths=[str(entry) for entry in sorted(code.iterdir())],
        serialization_format="skops",
        skops_trusted_types=io.get_untrusted_types(data=io.dumps(model)),
        pip_requirements=list(dict.fromkeys(f"{d.name}=={d.version}" for d in found)),
    )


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


_WRITERS = {"csv": _write_csv, "npz": _write_npz, "arff": _write_arff}
