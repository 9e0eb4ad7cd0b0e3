"""The small files that hold all that a report needs, and how they are read and written."""

import gzip
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from replication.corpora.files import read_bytes
from replication.corpora.spreadsheet import read_csv, to_csv
from replication.errors import InputError
from replication.experiment import storage
from replication.experiment.metrics import COUNTS, METRICS
from replication.experiment.study import FORMAT_VERSION, check_format

SETTINGS = ("dataset", "tokens", "weighting", "reducer", "dim", "classifier", "protocol", "seed")
OUTCOMES = ("fold", "n_test", *METRICS, *COUNTS, "majority_rate")
DIAGNOSTICS = (
    *("documents", "terms", "nonzeros", "fitted_dim", "reduce_seconds", "fit_seconds", "predict_seconds"),
    *("straddling_duplicates", "effective_rank", "iterations", "converged", "objective", "distinct_prototypes"),
    *("fuzzifier", "partition_coefficient", "fuzzy_silhouette", "xie_beni", "critical_m1", "critical_mk"),
)
_REQUIRED = ("cell", *SETTINGS, "fold", "n_test", "accuracy", "f1")
_NUMERIC = {"dim", "seed", *OUTCOMES[1:], *DIAGNOSTICS, "count", "component", "seconds"}
_CELLS = "cells.jsonl.gz"
_OPTIONAL = ("diagnostics", "confusion", "top_terms", "costs")


def _no_rows() -> pd.DataFrame:
    return pd.DataFrame({"cell": pd.Series(dtype=object)})


@dataclass
class Tables:
    """Each frame has a `cell` column. Only `results` is required."""

    results: pd.DataFrame
    diagnostics: pd.DataFrame = field(default_factory=_no_rows)
    confusion: pd.DataFrame = field(default_factory=_no_rows)
    top_terms: pd.DataFrame = field(default_factory=_no_rows)
    costs: pd.DataFrame = field(default_factory=_no_rows)
    cells: dict[str, dict[str, Any]] = field(default_factory=dict)  # the fields of each Cell, by id
    about: dict[str, Any] = field(default_factory=dict)  # corpora, commands, environments, missing, warnings

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / "study.json"
        about = storage.read_json(path) if path.exists() else {"format": FORMAT_VERSION}
        if not isinstance(about, dict):
            raise InputError(f"{path} is damaged. Copy it again, or delete it to report without provenance.")
        check_format(about.pop("format", None), path)
        frames = {name: read_frame(folder / f"{name}.csv") for name in _OPTIONAL}
        return cls(read_results(folder / "results.csv"), **frames, cells=_read_cells(folder / _CELLS), about=about)

    def files(self) -> dict[str, bytes]:
        """Each file's name and content."""
        texts = {"results.csv": to_csv(self.results)}
        texts |= {f"{name}.csv": to_csv(frame) for name in _OPTIONAL if len(frame := getattr(self, name))}
        texts["study.json"] = json.dumps({"format": FORMAT_VERSION, **self.about}, indent=1, ensure_ascii=False) + "\n"
        files = {name: text.encode() for name, text in texts.items()}
        if self.cells:  # packed, since the cells repeat each other's settings
            lines = "".join(json.dumps({"id": key, **cell}) + "\n" for key, cell in self.cells.items())
            files[_CELLS] = gzip.compress(lines.encode(), mtime=0)
        return files

    def where(self, wanted: dict[str, list[Any]]) -> Self:
        """The cells whose settings are among the wanted values."""
        results = self.results
        for key, values in wanted.items():
            if key not in results or key in OUTCOMES:
                known = ", ".join(name for name in results if name not in OUTCOMES)
                raise InputError(f"There is no setting {key} to choose by. There are: {known}.")
            present, spelt = results[key].astype(str), [str(value) for value in values]
            if absent := sorted(set(spelt) - set(present)):
                raise InputError(f"No chosen cell has {key}={absent[0]}. There are: {', '.join(present.unique())}.")
            results = results[present.isin(spelt)]
        ids = set(results["cell"])
        frames = {name: (frame := getattr(self, name))[frame["cell"].isin(ids)] for name in _OPTIONAL}
        subset = " ".join(f"{key}={','.join(map(str, values))}" for key, values in wanted.items())
        cells = {key: cell for key, cell in self.cells.items() if key in ids}
        return replace(self, results=results, **frames, cells=cells, about=self.about | {"subset": subset})


def setting_columns(results: pd.DataFrame) -> list[str]:
    """A column that changes within a cell, such as a metric or a remark of the user's own, is no setting."""
    others = results.drop(columns=list(OUTCOMES), errors="ignore").groupby("cell").nunique(dropna=False)
    return others.columns[(others <= 1).all()].tolist()


def read_frame(path: Path) -> pd.DataFrame:
    return read_csv(path, _NUMERIC) if path.exists() else _no_rows()


def _read_cells(path: Path) -> dict[str, dict[str, Any]]:
    try:
        cells = [json.loads(line) for line in read_bytes(path).splitlines()] if path.exists() else []
        return {cell.pop("id"): cell for cell in cells}
    except (ValueError, KeyError) as error:
        raise InputError(f"{path} is damaged ({error}). Copy it again.") from error


def read_results(path: Path) -> pd.DataFrame:
    results = read_frame(path)
    if lacking := [name for name in _REQUIRED if name not in results]:
        raise InputError(f"{path} lacks the column(s) {', '.join(lacking)}.")
    for name in _REQUIRED:
        if (blank := results[name].isna() | (results[name] == "")).any():
            raise InputError(f"{path}: data row {blank.argmax() + 1} has no {name}.")
    for name in ("accuracy", "f1"):
        if not results[name].between(0, 1).all():
            raise InputError(f"{path}: {name} must lie between 0 and 1.")
    for name in ("dim", "seed", "n_test"):
        if (results[name] % 1 != 0).any():
            raise InputError(f"{path}: {name} must be a whole number.")
        results[name] = results[name].astype(int)
    settings = setting_columns(results)
    if mixed := [name for name in SETTINGS if name not in settings]:
        raise InputError(f"{path}: the rows of one cell differ in {mixed[0]}.")
    for key in (["cell"], settings):
        if (repeated := results.duplicated([*key, "fold"])).any():
            raise InputError(f"{path}: data row {repeated.argmax() + 1} repeats the cell and fold of an earlier one.")
    return results
