"""Choosing each rival's setting, on the validation splits of the development corpora."""

from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from benchmarks.design_data import DEVELOPMENT, DEVELOPMENT_COLLECTIONS
from benchmarks.leaderboard.side_studies import benchmark_cells, expanded, fill, with_reducer
from replication.experiment.protocols import VALIDATION
from replication.experiment.store.record import Record
from replication.quantisers.quantiser import FEATURES_PER_BYTE

DIM, DEFAULT = 50, "default"
LEAST_GAIN = 0.005  # in macro-F1. For less, the default stays, and so do its stored results
FILE, QUANTISERS_FILE = "candidates.csv", "quantisers.csv"
BUDGETS = (16, 64)
FEATURE_CANDIDATES = (FEATURES_PER_BYTE, 2, 8)  # for each byte
_EMBEDDING_WIDTH = 384


@cache
def rivals() -> dict[str, Any]:
    declared = yaml.safe_load(Path(__file__).with_name("candidates.yaml").read_bytes())
    return {name: rival for name, rival in declared.items() if name != "_parts_"}


def run(folder: Path, kind: str) -> None:
    keys = ["task=classify", "reducer=svd", f"dim={DIM}", "classifier=logistic,random_forest"]
    cells, wanted = benchmark_cells(kind, DEVELOPMENT, *keys), []
    for method, rival in rivals().items():
        for candidate, settings in rival["candidates"].items() if kind in rival["inputs"] else ():
            for cell in cells:
                labels = {"input": kind, "method": method, "candidate": candidate}
                labels |= {"corpus": cell.dataset.name, "classifier": cell.classifier.name}
                wanted.append((labels, with_reducer(cell, f"{method}: {candidate}", expanded(settings))))
    fill(folder / FILE, wanted, _on_validation_split)


def run_quantisers(folder: Path) -> None:
    """The product quantisers' one choice is how many features they keep. Collections have no validation split."""
    wanted = []
    for budget, features in product(BUDGETS, FEATURE_CANDIDATES):
        methods = {
            "SVD + PQ": ["reducer=svd", "quantiser=pq", f"dim={min(features * budget, _EMBEDDING_WIDTH)}"],
            "OPQ": ["reducer=none", "quantiser=opq", f"+quantiser.features_per_byte={features}"],
        }
        for method, keys in methods.items():
            for cell in benchmark_cells(
                "embeddings", DEVELOPMENT_COLLECTIONS, "task=neighbours", f"bytes={budget}", *keys
            ):
                labels = {"method": method, "features per byte": features, "bytes": budget, "corpus": cell.dataset.name}
                wanted.append((labels, cell))
    fill(folder / QUANTISERS_FILE, wanted, _neighbours_kept)


def _neighbours_kept(record: Record, folds: dict[str, dict[str, float]]) -> dict[str, float]:
    [scores] = folds.values()
    return {"neighbour_recall": scores["neighbour_recall"]}


def _on_validation_split(record: Record, folds: dict[str, dict[str, float]]) -> dict[str, float]:
    return {"macro_f1": folds[VALIDATION]["macro_f1"], "empty_share": record.diagnostics()["empty_share"]}


def outcome(folder: Path) -> pd.DataFrame:
    """A row for each candidate, with its mean scores and whether it is chosen."""
    keys = ["input", "method", "candidate"]
    means = pd.read_csv(folder / FILE).groupby(keys, sort=False)[["macro_f1", "empty_share"]].mean()
    chosen = set()
    for (kind, method), own in means["macro_f1"].groupby(keys[:2]):
        scores = own.droplevel([0, 1])
        best = scores.idxmax() if scores.max() >= scores[DEFAULT] + LEAST_GAIN else DEFAULT
        chosen.add((kind, method, rivals()[str(method)].get("always", best)))
    return means.assign(chosen=means.index.isin(chosen)).reset_index()
