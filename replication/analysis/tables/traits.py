"""What a cell's methods are, told from their settings and never from their labels."""

import json
from contextlib import suppress
from functools import cache
from math import nan
from typing import Any

import pandas as pd

from replication.experiment.cell import Cell, effective, flatten
from replication.experiment.shipped import shipped_settings

_FUZZY = {"replication.FuzzySphericalKMeans", "replication.FuzzyCMeans", "replication.FuzzyNeighbourEmbedding"}
_METHODS = ("tokens", "weighting", "reducer", "classifier")
_FLOOR = "sklearn.dummy.DummyClassifier"
# Classes that cannot be fitted without labels. Records of the first release say that some of them used none.
_SUPERVISED = {
    *("SelectKBest", "SelectPercentile", "SelectFpr", "SelectFdr", "SelectFwe", "GenericUnivariateSelect"),
    *("PLSRegression", "PLSCanonical", "PLSSVD", "CCA", "LinearDiscriminantAnalysis"),
    *("PartialLeastSquares", "RoughSetSelector"),
}
# Those in the shipped files that ignore any labels they are given.
_UNSUPERVISED = {
    *("ExactSVD", "ExactPCA", "FuzzySphericalKMeans", "FuzzyCMeans", "FuzzyNeighbourEmbedding", "SphericalKMeans"),
    *("LaplacianScoreSelector", "TermWeighting", "TfidfTransformer", "NMF", "LatentDirichletAllocation"),
    *("GaussianRandomProjection", "FunctionTransformer", "make_pipeline"),
}

Flat = dict[str, Any]


def traits(settings: pd.DataFrame, cells: dict[str, Cell], keys: list[str]) -> pd.DataFrame:
    """A row for each of `settings`. Where a cell's own settings are unknown, its columns `keys` stand in.

    shipped_reducer, shipped_classifier   the shipped file with just these settings, or ""
    """
    rows = []
    for row in settings.to_dict("records"):
        cell = cells.get(row["cell"])
        flat = {group: _flat_settings(group, row, cell, keys) for group in _METHODS}
        reducing = _targets(flat["reducer"]) | _targets(flat["weighting"])
        reads_text = flat["reducer"].get("_input_") == "text"
        rows.append(
            {
                "shipped_reducer": _shipped_name("reducer", flat["reducer"], row, cell),
                "shipped_classifier": _shipped_name("classifier", flat["classifier"], row, cell),
                "is_fuzzy": bool(reducing & _FUZZY),
                "is_floor": flat["classifier"].get("_target_") == _FLOOR,
                "reads_text": reads_text,
                "is_pretrained": bool(
                    flat["reducer"].get("_pretrained_") or (flat["tokens"].get("_pretrained_") and not reads_text)
                ),
                "labels_by_settings": _uses_labels([flat["reducer"], *([] if reads_text else [flat["weighting"]])]),
            }
        )
    return pd.DataFrame(rows, settings.index)


@cache
def shipped_flat(group: str) -> dict[str, Flat]:
    return {name: flatten(effective(settings)) for name, settings in shipped_settings(group).items()}


def _flat_settings(group: str, row: dict[Any, Any], cell: Cell | None, keys: list[str]) -> Flat:
    if cell is not None:
        return flatten(effective(getattr(cell, group).settings))
    flat = dict(shipped_flat(group).get(row[group], {}))
    for key in keys:
        if key.startswith(f"{group}.") and row[key] != "":
            flat[key.partition(".")[2]] = row[key]
            with suppress(TypeError, ValueError):
                flat[key.partition(".")[2]] = json.loads(row[key])
    return flat


def _shipped_name(group: str, flat: Flat, row: dict[Any, Any], cell: Cell | None) -> str:
    files = shipped_flat(group)
    if row["reading"] == "default":
        # Backwards, so that a file comes before the more general one that it extends: fc15 before fc.
        return next((name for name in reversed(files) if _agree(flat, files[name], row)), "")
    if row[group] not in files:
        return ""
    if cell is not None:  # a reading changes settings on purpose, so only those set by hand count
        by_hand = [key.partition(".")[2] for key in cell.overridden if key.startswith(f"{group}.")]
        flat = files[row[group]] | {key: flat[key] for key in (*by_hand, "_target_", "_given_") if key in flat}
    return row[group] if _agree(flat, files[row[group]], row) else ""


def _agree(flat: Flat, file: Flat, row: dict[Any, Any]) -> bool:
    if flat.keys() != file.keys():
        return False
    followed = {"${dim}": row["dim"], "${seed}": row["seed"]}
    for key, written in file.items():
        is_free = isinstance(written, str) and written.startswith("${") and written not in followed
        if not (is_free or flat[key] in (written, followed.get(written, written))):
            return False
    return True


def _targets(flat: Flat) -> set[str]:
    return {value for key, value in flat.items() if key.endswith("_target_")}


def _uses_labels(steps: list[Flat]) -> float:
    """1 if any step needs labels, 0 if all are known to use none, and otherwise NaN."""
    answers = []
    for step in steps:
        # An object's settings name its class by a private module, so the class's own name decides.
        known = ("sklearn.", "replication.")
        classes = {name.rpartition(".")[2] if name.startswith(known) else "" for name in _targets(step)}
        if step.get("_supervised_") is not None:
            answers.append(float(bool(step["_supervised_"])))
        elif classes & _SUPERVISED:
            answers.append(1.0)
        else:
            answers.append(0.0 if classes and classes <= _UNSUPERVISED else nan)
    return 1.0 if 1 in answers else sum(answers)


def corrected_uses_labels(diagnostics: pd.DataFrame, cells: dict[str, Cell]) -> pd.Series:
    """A recorded 0 is not believed of a class that needs labels, where the protocol hands them over."""

    def needs_labels(cell: Cell) -> bool:
        steps = [flatten(cell.choices[group].settings) for group in cell.reducing_groups]
        return not cell.protocol.settings.get("reduce_whole_corpus") and _uses_labels(steps) == 1

    wrong = [
        key for key in diagnostics["cell"][diagnostics["uses_labels"] == 0] if key in cells and needs_labels(cells[key])
    ]
    return diagnostics["uses_labels"].mask(diagnostics["cell"].isin(wrong), 1)
