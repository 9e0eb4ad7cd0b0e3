"""Two checks of the protocol: how much a method's seed matters, and whether the grid of C is wide enough."""

import json
from dataclasses import replace
from pathlib import Path

from benchmarks.leaderboard.side_studies import benchmark_cells, fill, with_reducer
from replication.experiment.protocols import TEST
from replication.experiment.shipped import shipped_choice
from replication.experiment.store.record import Record

DIM = 50
SEEDS_FILE, PENALTY_FILE = "seeds.csv", "penalty.csv"
SEEDS = (0, 1, 2, 3)
SEEDED_CORPORA = ("bbc", "trec", "emotion")
RANDOM_METHODS = ("random_projection_tuned", "skmeans_tuned", "fc15", "fc_lsq", "cmeans_tuned", "lda_tuned", "umap")
PENALTY_CORPORA = ("bbc", "trec", "emotion", "agnews", "mr", "stackoverflow", "r8")
PENALTY_DIMS = "50,100"
# The baseline, and then the methods that most often get the top of the grid.
PENALTY_METHODS = {
    "terms": ("svd", "fc15", "fc2", "fc_auto", "cmeans_tuned", "umap"),
    "embeddings": ("pca", "fc15", "fc2", "fc_tuned", "fc_auto"),
}
LARGER_C = [100.0, 1000.0, 10000.0]


def seeds(folder: Path) -> None:
    """Only the reducer's seed changes. The split, the drawn labels and the classifier stay the same."""
    keys = ["task=classify,few_labels", "reducer=svd", f"dim={DIM}", "classifier=tuned_logistic"]
    wanted = []
    for cell in benchmark_cells("terms", SEEDED_CORPORA, *keys):
        for method in RANDOM_METHODS:
            for seed in SEEDS:
                settings = json.dumps(shipped_choice("reducer", method).settings).replace('"${seed}"', str(seed))
                labels = {"task": cell.task.name, "method": method, "corpus": cell.dataset.name, "seed": seed}
                wanted.append((labels, with_reducer(cell, f"{method}, seed {seed}", json.loads(settings))))
    fill(folder / SEEDS_FILE, wanted, _on_test_set)


def penalty(folder: Path) -> None:
    wanted = []
    for kind, methods in PENALTY_METHODS.items():
        keys = ["task=classify", f"reducer={','.join(methods)}", f"dim={PENALTY_DIMS}", "classifier=tuned_logistic"]
        for cell in benchmark_cells(kind, PENALTY_CORPORA, *keys):
            values = [*cell.classifier.settings["param_grid"]["C"], *LARGER_C]
            wider = replace(cell.classifier.with_settings(param_grid={"C": values}), name="wider_grid")
            labels = {"input": kind, "method": cell.reducer.name, "dim": cell.dim, "corpus": cell.dataset.name}
            for grid, own in (("usual", cell), ("wider", replace(cell, classifier=wider))):
                wanted.append((labels | {"grid": grid}, own))
    fill(folder / PENALTY_FILE, wanted, _with_chosen_c)


def _on_test_set(record: Record, folds: dict[str, dict[str, float]]) -> dict[str, float]:
    return {"macro_f1": folds[TEST]["macro_f1"]}


def _with_chosen_c(record: Record, folds: dict[str, dict[str, float]]) -> dict[str, float]:
    return _on_test_set(record, folds) | {"C": record.tuned[TEST]["classifier.C"]}
