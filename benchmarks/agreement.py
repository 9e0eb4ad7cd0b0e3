"""Are our results those of the paper's own tools? Needs Weka, the corpora, and reports/paper.

Usage: python -m benchmarks.agreement OUT_FOLDER
weka.csv: Weka and we on identical features and folds. toolchain.csv: our cells beside a run of R and Weka.
"""

import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedKFold

from benchmarks import weka
from benchmarks.data import CLASSIFIERS, features
from benchmarks.measure import FUZZYLASH
from replication import load_results

CELL = ["dataset", "reducer", "dim", "classifier"]
METRICS = ["accuracy", "f1"]
FOREST_SEEDS, DRAWS = 10, 6


def against_weka(dataset: str, reducer: str, dim: int, classifier: str) -> dict:
    X, y = features(dataset, reducer, dim)
    seeds = FOREST_SEEDS if classifier == "random_forest" else 1
    theirs, ours = np.empty(len(y), int), np.empty((seeds, len(y)), int)
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        theirs[test] = weka.predict(classifier, X[train], y[train], X[test]).labels
        for seed in range(seeds):
            ours[seed, test] = CLASSIFIERS[classifier](seed).fit(X[train], y[train]).predict(X[test])
    row = dict(zip(CELL, (dataset, reducer, dim, classifier), strict=True)) | {"rows": len(y)}
    row["labels that differ"] = np.count_nonzero(theirs != ours[0])
    for name, truth in (("tp", 1), ("fp", 0)):
        counts = ours[:, y == truth].sum(axis=1)
        row |= {
            f"Weka {name}": theirs[y == truth].sum(),
            f"our least {name}": counts.min(),
            f"our most {name}": counts.max(),
        }
    return row | {"Weka accuracy": (theirs == y).mean(), "our accuracy": (ours == y).mean()}


def against_toolchain() -> pd.DataFrame:
    """The toolchain drew other Ohsumed abstracts, so our range over several draws stands beside each cell."""
    table = pd.read_csv(Path(__file__).with_name("toolchain.csv")).set_index(CELL)[METRICS].add_prefix("toolchain ")
    ours = load_results(Path(__file__).parents[1] / "reports/paper").groupby(CELL)[METRICS].mean()
    draws = ["dataset=ohsumed", "dim=10,100", "output=studies/draws"]
    for draw in range(1, DRAWS + 1):
        settings = ["experiment=paper", *draws, f"dataset.draw_seed={draw}", f"seed={draw}"]
        subprocess.run([*FUZZYLASH, "run", *settings], check=True, stdout=subprocess.DEVNULL)
    spread = load_results("studies/draws").groupby([*CELL, "cell"])[METRICS].mean().groupby(CELL)
    parts = (ours.add_prefix("our "), spread.min().add_prefix("least "), spread.max().add_prefix("most "))
    return table.join(list(parts)).reset_index()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    cells = [
        (*c, k)
        for c, k in product(
            [("reuters", "svd", 10), ("reuters", "fc15", 10), ("ohsumed", "svd", 10), ("ohsumed", "fc2", 100)],
            CLASSIFIERS,
        )
    ]
    tables = {
        "toolchain": against_toolchain(),
        "weka": pd.DataFrame(Parallel(-1)(delayed(against_weka)(*cell) for cell in cells)),
    }
    for name, table in tables.items():
        table.round(4).to_csv(folder / f"{name}.csv", index=False)
        print(table.round(4).to_string(index=False))
