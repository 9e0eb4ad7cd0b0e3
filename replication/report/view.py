"""A study's results under readable labels, such that two cells with the same labels have the same settings.

corpus   the documents and labels
ground   the corpus and how it is split: all cells on one ground share folds, so they can be compared in pairs
context  the ground and all that precedes the reducer
method   the reducer; model: the classifier
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from replication.errors import InputError
from replication.experiment.metrics import COUNTS, METRICS
from replication.report import names
from replication.report.tables import OUTCOMES, SETTINGS, Tables, setting_columns


@dataclass
class View:
    tables: Tables
    rows: pd.DataFrame  # a row per cell and scored fold; under holdout, the test set
    validation: pd.DataFrame  # the validation rows of holdout cells
    cells: pd.DataFrame  # a row per cell: labels, mean metrics, summed counts, diagnostics
    metric: str | None = None  # the user's choice, if any
    margin: float = 0.01

    @classmethod
    def of(cls, tables: Tables, metric: str | None = None, margin: float = 0.01) -> "View":
        results = tables.results.copy()
        if metric is not None and (metric not in METRICS or metric not in results or results[metric].isna().all()):
            raise InputError(
                f"There is no metric {metric}. There are: {', '.join(m for m in METRICS if m in results)}."
            )
        if "reading" not in results:
            results["reading"] = "default"
        if "majority_rate" not in results:
            positives = (results["tp"] + results["fn"]) / results["n_test"] if {"tp", "fn"} <= set(results) else None
            results["majority_rate"] = (
                float("nan") if positives is None else positives.where(positives > 0.5, 1 - positives)
            )
        settings = results.drop_duplicates("cell")[["cell", *setting_columns(results)]]
        labelled = _in_order(settings.assign(**_labels(settings)))
        results = labelled.merge(results[["cell", *(name for name in OUTCOMES if name in results)]], on="cell")
        rows = results[results["fold"] != "validation"]
        grouped = rows.groupby("cell", sort=False)
        means = grouped[[name for name in (*METRICS, "majority_rate") if name in rows]].mean()
        sums = grouped[[name for name in ("n_test", *COUNTS) if name in rows]].sum(min_count=1)
        cells = labelled.join(means.join(sums), on="cell").merge(tables.diagnostics, on="cell", how="left")
        return cls(tables, rows, results[results["fold"] == "validation"], cells, metric, margin)

    def main(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Without the other readings, which have a section of their own, if there is a default one."""
        default = frame[frame["reading"] == "default"]
        return default if (self.cells["reading"] == "default").any() else frame


def by(frame: pd.DataFrame, *keys: str) -> Iterator[tuple]:
    """The values of the keys, then the rows, for each group in order of appearance."""
    for values, group in frame.groupby(list(keys), sort=False):
        yield *values, group


def over_dims(frame: pd.DataFrame) -> pd.DataFrame:
    """The methods that ran at several dims, and the unreduced matrix beside them; everything if none did."""
    swept = frame.groupby(["context", "method"])["dim"].transform("nunique") > 1
    beside = (frame["dim"] == 0) & frame["context"].isin(frame["context"][swept])
    return frame[swept | beside] if swept.any() else frame


def averaged_models(rows: pd.DataFrame) -> list[str]:
    """The paper's three classifiers if the rows have them, or else all but the floor."""
    present, paper = list(rows["model"].unique()), [names.shown(name) for name in names.PAPER_CLASSIFIERS]
    return paper if set(paper) <= set(present) else [model for model in present if model != "majority"] or present


def mean_over_models(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Per method, dim, seed and fold of one context. A mean that lacks a classifier is left out, not taken."""
    models = averaged_models(rows)
    grouped = rows[rows["model"].isin(models)].groupby(["method", "dim", "seed", "fold"], sort=False)[metric]
    return grouped.mean()[grouped.count() == len(models)].reset_index()


def _labels(settings: pd.DataFrame) -> dict[str, pd.Series]:
    extras = [name for name in settings if name not in ("cell", "reading", *SETTINGS)]
    if settings["reading"].nunique() > 1:  # the reading's name stands for what it changes
        extras = [key for key in extras if _varies(settings, key, "reading")]
    if "dataset.digest" in extras:  # needed only where no setting explains it
        others = [key for key in extras if key.startswith("dataset.") and key != "dataset.digest"]
        extras = [key for key in extras if key != "dataset.digest" or _varies(settings, key, "reading", *others)]

    def details(*groups: str) -> list[pd.Series]:
        return [_detail(settings[key], key) for key in extras if key.partition(".")[0] in groups]

    def choice(key: str, suffix: str = "") -> list[pd.Series]:
        differs = settings.groupby("reading")[key].nunique().max() > 1
        return [settings[key] + suffix] if differs else []

    named = {group: settings[group].map(names.shown) for group in ("dataset", "reducer", "classifier")}
    corpus = _bracketed(named["dataset"], details("dataset"))
    reading = settings["reading"].str.replace("_", " ").where(settings["reading"] != "default", "")
    ground = _joined([corpus, reading, *choice("protocol", " protocol"), *details("protocol")])
    rest = {key.partition(".")[0] for key in extras} - {"dataset", "protocol", "reducer", "classifier"}
    preparation = _joined([*choice("tokens", " tokens"), *choice("weighting"), *details(*rest), corpus.str[:0]])
    return {
        "corpus": corpus,
        "ground": ground,
        "preparation": preparation,
        "context": _joined([ground, preparation]),
        "method": _bracketed(named["reducer"], details("reducer")),
        "model": _bracketed(named["classifier"], details("classifier")),
    }


def _varies(settings: pd.DataFrame, key: str, *within: str) -> bool:
    group = key.partition(".")[0]
    owner = [group] if group in SETTINGS and group != key else []
    return bool(settings.groupby([*within, *owner])[key].nunique().max() > 1)


def _detail(values: pd.Series, key: str) -> pd.Series:
    if key == "dataset.path":
        short = values.map(lambda path: PurePath(path).name)
        return short if short.nunique() == values.nunique() else values
    return values.map(lambda value: f"{key.partition('.')[2] or key}={value}" if value != "" else "")


def _joined(parts: list[pd.Series]) -> pd.Series:
    texts = zip(*parts, strict=True)
    return pd.Series([", ".join(filter(None, row)) for row in texts], parts[0].index, dtype=object)


def _bracketed(name: pd.Series, details: list[pd.Series]) -> pd.Series:
    inside = _joined([*details, name.str[:0]])
    return name.where(inside == "", name + " (" + inside + ")")


def _in_order(settings: pd.DataFrame) -> pd.DataFrame:
    def key(column: pd.Series) -> pd.Series:
        return column.map(names.rank) if column.name in ("dataset", "reducer", "classifier") else column

    return settings.sort_values(
        ["dataset", "context", "reducer", "method", "dim", "classifier", "model", "seed"], key=key
    )
