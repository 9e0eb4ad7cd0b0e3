"""The small files that hold all that a report needs, and how they are read and written."""

import gzip
import json
import warnings
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from replication.analysis.scoring.classification import COUNTS, RECALL_COLUMNS
from replication.analysis.scoring.metrics import METRICS
from replication.analysis.scoring.packed_outputs import OUTPUTS_FILE, PackedOutputs
from replication.analysis.scoring.packed_predictions import PREDICTIONS_FILE, PackedPredictions
from replication.analysis.scoring.scorers import scorer_of
from replication.analysis.tables.migration import upgraded
from replication.analysis.tables.settings import SETTINGS, USUAL, competing_dims
from replication.errors import InputError
from replication.experiment.cell import Cell
from replication.experiment.store.record import FORMAT_VERSION, CorpusFacts, check_format
from replication.experiment.store.study import Study
from replication.io import storage
from replication.io.files import read_bytes
from replication.io.paths import is_absolute, without_folders
from replication.io.secrets import redacted
from replication.io.spreadsheet import read_csv, to_csv
from replication.wording import counted

OUTCOMES = ("fold", "n_test", *METRICS, *COUNTS, "majority_rate")
DIAGNOSTICS = (
    *("documents", "terms", "nonzeros", "fitted_dim", "reduce_seconds", "fit_seconds", "predict_seconds"),
    *("straddling_duplicates", "effective_rank", "iterations", "converged", "objective", "distinct_prototypes"),
    *("fuzzifier", "partition_coefficient", "fuzzy_silhouette", "xie_beni", "critical_m1", "critical_mk"),
    *("uses_labels", "stuck_prototypes", "depends_on_batch", "query_seconds", "quantise_seconds"),
    *("length_ratio", "empty_share", "task_converged"),
)
TIMES = tuple(name for name in DIAGNOSTICS if name.endswith("seconds"))
# Facts about a cell that are no settings. Each has a column in results.csv only where there is something to tell.
SIZES = ("bytes_per_document", "model_bytes")
NOTES = ("width", "from_benchmark", "outdated", *SIZES)
_REQUIRED = ("cell", *SETTINGS, "fold", "n_test")
_NUMERIC = {"dim", "seed", *OUTCOMES[1:], *DIAGNOSTICS, *RECALL_COLUMNS, "count", "component", "seconds", "rounds"}
_NUMERIC |= {*NOTES, "x", "y", "variance_x", "variance_y"}
_CELLS = "cells.jsonl.gz"
_OPTIONAL = ("diagnostics", "confusion", "top_terms", "costs", "tuning", "precision_recall", "map")
TABLE_FILES = (
    "results.csv",
    *(f"{name}.csv" for name in _OPTIONAL),
    "study.json",
    _CELLS,
    PREDICTIONS_FILE,
    OUTPUTS_FILE,
)


def _no_rows() -> pd.DataFrame:
    return pd.DataFrame({"cell": pd.Series(dtype=object)})


@dataclass
class Environment:
    commit: str | None
    machine: str
    versions: dict[str, str]
    cells: int


@dataclass
class About:
    """The content of study.json."""

    commands: list[str] = field(default_factory=list)
    environments: list[Environment] = field(default_factory=list)
    corpora: dict[str, CorpusFacts] = field(default_factory=dict)  # by digest
    missing: list[dict[str, str]] = field(default_factory=list)  # each with a cell's title and the cause
    warnings: dict[str, dict[str, Any]] = field(default_factory=dict)  # by kind: how many cells, and an example
    outdated: list[str] = field(default_factory=list)  # IDs of the cells whose corpus or code has changed
    subset: str = ""  # the conditions that chose these cells from a larger study
    timed_on: str = ""  # for the benchmark: the one machine whose times it keeps
    entries: dict[str, dict[str, str]] = field(default_factory=dict)  # what their authors say of submitted methods

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.exists():
            return cls()
        stored = storage.read_json(path)
        try:
            check_format(stored.get("format"), path)
            known = {name: value for name, value in stored.items() if name in cls.__dataclass_fields__}
            known["environments"] = [Environment(**made) for made in stored.get("environments", [])]
            known["corpora"] = {digest: CorpusFacts(**facts) for digest, facts in stored.get("corpora", {}).items()}
            known["commands"] = list(map(redacted, stored.get("commands", [])))
            return cls(**known)
        except (AttributeError, TypeError) as error:
            raise InputError(f"{path} is damaged. Copy it again, or delete it to report without provenance.") from error

    def text(self) -> str:
        optional = ("outdated", "subset", "timed_on", "entries")
        stored = {name: value for name, value in asdict(self).items() if value or name not in optional}
        return json.dumps({"format": FORMAT_VERSION, **stored}, indent=1, ensure_ascii=False) + "\n"


@dataclass
class Tables:
    """Each frame has a `cell` column. Only `results` is required."""

    results: pd.DataFrame
    diagnostics: pd.DataFrame = field(default_factory=_no_rows)
    confusion: pd.DataFrame = field(default_factory=_no_rows)
    top_terms: pd.DataFrame = field(default_factory=_no_rows)
    costs: pd.DataFrame = field(default_factory=_no_rows)
    tuning: pd.DataFrame = field(default_factory=_no_rows)
    cells: dict[str, Cell] = field(default_factory=dict)  # by ID
    about: About = field(default_factory=About)
    precision_recall: pd.DataFrame = field(default_factory=_no_rows)
    predictions: PackedPredictions = field(default_factory=PackedPredictions)
    map: pd.DataFrame = field(default_factory=_no_rows)  # for a folder without records
    records: Study | None = None  # if the tables were collected from them
    outputs: PackedOutputs = field(default_factory=PackedOutputs)

    @classmethod
    def read(cls, folder: Path) -> "Tables":
        about = About.read(folder / "study.json")
        frames = {name: read_frame(folder / f"{name}.csv") for name in _OPTIONAL}
        results, cells = read_results(folder / "results.csv"), _read_cells(folder / _CELLS)
        packed: dict[str, Any] = {"predictions": PackedPredictions.read(folder), "outputs": PackedOutputs.read(folder)}
        return upgraded(cls(results, **frames, cells=cells, about=about, **packed))

    def current_results(self) -> pd.DataFrame:
        is_outdated = self.results["cell"].isin(self.about.outdated)
        if is_outdated.any():
            warnings.warn(
                f"{is_outdated.sum():,} of {len(is_outdated):,} rows are outdated and left out: their corpus or their "
                "method's code has changed. Run them again, or see them with load_results(study, outdated=True).",
                stacklevel=3,
            )
        return self.results[~is_outdated].drop(columns="outdated", errors="ignore").reset_index(drop=True)

    def files(self) -> dict[str, bytes]:
        """Each file's name and content."""
        texts = {"results.csv": to_csv(self.results)}
        texts |= {f"{name}.csv": to_csv(frame) for name in _OPTIONAL if len(frame := getattr(self, name))}
        texts["study.json"] = self.about.text()
        files = {name: text.encode() for name, text in texts.items()}
        if self.cells:  # packed, since the cells repeat each other's settings
            cells = [{"id": key, **cell.without_folders().to_json()} for key, cell in self.cells.items()]
            lines = "".join(json.dumps(cell) + "\n" for cell in cells)
            files[_CELLS] = gzip.compress(lines.encode(), mtime=0)
        if self.predictions.packed:
            files[PREDICTIONS_FILE] = self.predictions.packed
        if self.outputs.index:
            files[OUTPUTS_FILE] = self.outputs.packed()
        return files

    def where(self, wanted: dict[str, Any], as_requested: bool = False) -> Self:
        """The cells whose settings are among the wanted values. Each key has one value or several.

        A cell with more features than its dim counts at their number, unless `as_requested`. The key `bytes` chooses
        the cells that take no more.
        """
        if not wanted:
            return self
        wanted = {key: list(value) if pd.api.types.is_list_like(value) else [value] for key, value in wanted.items()}
        results = self.results
        if "dim" in wanted and not as_requested:
            results = results.assign(dim=competing_dims(results, setting_columns(results)))
        results = results.assign(**{key: USUAL[key] for key in ("task", "quantiser") if key not in results})
        for key, values in wanted.items():
            if key == "bytes":
                results = _within_budget(results, values)
                continue
            if key not in results or key in OUTCOMES:
                known = ", ".join(name for name in results if name not in OUTCOMES)
                raise InputError(f"There is no setting {key} to choose by. There are: {known}.")
            present, spelt = results[key].astype(str), [str(value) for value in values]
            if any(map(is_absolute, spelt)):  # the tables have only the file's name
                typed = {name: cell.parameters().get(key) for name, cell in self.cells.items()}
                present = present.mask(results["cell"].map(typed).isin(spelt), results["cell"].map(typed))
            if absent := sorted(set(spelt) - set(present)):
                message = f"No chosen cell has {key}={absent[0]}. There are: {', '.join(present.unique())}."
                if key == "dim" and "width" in results and not as_requested:
                    message += (
                        " A reducer that returned more features than its dim is listed under its actual number of "
                        "features."
                    )
                raise InputError(message)
            results = results[present.isin(spelt)]
        ids = set(results["cell"])
        results = self.results[self.results["cell"].isin(ids)]
        frames = {name: (frame := getattr(self, name))[frame["cell"].isin(ids)] for name in _OPTIONAL}
        subset = " ".join(f"{key}={','.join(map(str, values))}" for key, values in wanted.items())
        cells = {key: cell for key, cell in self.cells.items() if key in ids}
        outdated = [key for key in self.about.outdated if key in ids]
        about = replace(self.about, subset=without_folders(subset), outdated=outdated)
        kept = PackedPredictions.gathered((cell, self.predictions) for cell in results["cell"].unique())
        return replace(
            self, results=results, **frames, cells=cells, about=about, predictions=kept, outputs=self.outputs.only(ids)
        )


def _within_budget(results: pd.DataFrame, values: list[Any]) -> pd.DataFrame:
    if len(values) != 1 or not str(values[0]).isdecimal():
        raise InputError("bytes takes one whole number here: the most that a document may take, such as bytes=32.")
    sizes = results.reindex(columns=["bytes_per_document"])["bytes_per_document"]
    if sizes.isna().all():
        raise InputError("These results have no measured sizes, so choose by dim instead of bytes.")
    if not (fits := sizes <= int(values[0])).any():
        raise InputError(f"No chosen cell fits into {values[0]} bytes. The smallest takes {sizes.min():,.0f}.")
    return results[fits]


def setting_columns(results: pd.DataFrame) -> list[str]:
    """A column that changes within a cell, such as a metric or a remark of the user's own, is no setting."""
    others = results.drop(columns=[*OUTCOMES, *NOTES], errors="ignore").groupby("cell").nunique(dropna=False)
    return others.columns[(others <= 1).all()].tolist()


def read_frame(path: Path) -> pd.DataFrame:
    return read_csv(path, _NUMERIC) if path.exists() else _no_rows()


def _read_cells(path: Path) -> dict[str, Cell]:
    try:
        cells = [json.loads(line) for line in read_bytes(path).splitlines()] if path.exists() else []
        return {cell["id"]: Cell.from_json(cell) for cell in cells}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Copy it again.") from error


def read_results(path: Path) -> pd.DataFrame:
    results = read_frame(path)
    tasks = results.get("task", pd.Series(USUAL["task"], results.index))
    if unknown := set(tasks) - {task for metric in METRICS.values() for task in metric.tasks}:
        raise InputError(f"{path} has the task {min(unknown)!r}, which this release does not know.")
    for task, rows in results.groupby(tasks):
        metrics = scorer_of(str(task)).shown
        required = [*_REQUIRED, *(metric.name for metric in metrics)]
        if lacking := [name for name in required if name not in rows]:
            raise InputError(f"{path} lacks {counted(len(lacking), 'column')}: {', '.join(lacking)}.")
        for name in required:
            if (blank := rows[name].isna() | (rows[name] == "")).any():
                raise InputError(f"{path}: data row {rows.index[blank][0] + 1} has no {name}.")
        for metric in metrics:
            if not rows[metric.name].between(*metric.bounds).all():
                raise InputError(f"{path}: {metric.name} must lie between {metric.bounds[0]} and {metric.bounds[1]}.")
    for name in ("dim", "seed", "n_test"):
        if (results[name] % 1 != 0).any():
            raise InputError(f"{path}: {name} must be a whole number.")
        results[name] = results[name].astype(int)
    if "width" in results:
        results["width"] = np.ceil(results["width"]).astype("Int64")
    settings = setting_columns(results)
    if mixed := [name for name in SETTINGS if name not in settings]:
        raise InputError(f"{path}: the rows of one cell differ in {mixed[0]}.")
    for key in (["cell"], settings):
        if (repeated := results.duplicated([*key, "fold"])).any():
            raise InputError(f"{path}: data row {repeated.argmax() + 1} repeats the cell and fold of an earlier one.")
    return results
