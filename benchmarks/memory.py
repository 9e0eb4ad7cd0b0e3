"""Peak memory where it could grow without bound: many classes, many cells, many settings, and a file past the limit."""

import gzip
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import FUZZYLASH, watched


def many_classes(path: Path) -> None:
    """9,000 texts of 8 words in 900 classes. Half of a text's words are its class's."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(letters) for letters in product("bcdfghjklmnpqrst", repeat=3)])
    own, labels = rng.integers(len(words), size=(900, 12)), np.arange(9000) % 900
    texts = [" ".join(words[[*rng.choice(own[label], 4), *rng.integers(len(words), size=4)]]) for label in labels]
    pd.DataFrame({"text": texts, "label": labels}).to_csv(path, index=False)


def many_settings(path: Path) -> None:
    """A results.csv of 10 reducers × 100 dims × 4 classifiers, with two seeds of five folds."""
    grid = product(range(10), range(1, 101), ("logistic", "adaboost", "xgboost", "random_forest"), (0, 1), range(5))
    table = pd.DataFrame(grid, columns=["reducer", "dim", "classifier", "seed", "fold"])
    table["cell"] = "c" + (table.index // 5).astype(str)
    table["reducer"] = "method " + table["reducer"].astype(str)
    table[["accuracy", "f1"]] = np.random.default_rng(0).uniform(0.7, 0.8, (len(table), 2))
    fixed = {"dataset": "made_up", "tokens": "letters", "weighting": "count", "protocol": "strict", "n_test": 100}
    table.assign(**fixed).to_csv(path, index=False)


def table() -> Iterator[str]:
    yield "\n| what | time | largest process | the sweep's own process |\n|---|--:|--:|--:|"
    with tempfile.TemporaryDirectory() as folder:
        many_classes(Path(folder, "classes.csv"))
        many_settings(Path(folder, "results.csv"))
        Path(folder, "rows.csv.gz").write_bytes(gzip.compress(b"text,label\n" + b"some words,a\n" * 30_000_000, 1))
        sweep = ["run", "dataset=custom", f"dataset.path={folder}/classes.csv"]
        cheap = [*sweep, "classifier=naive_bayes"]
        commands = {
            "the forest on 9,000 short texts in 900 classes, SVD at 50": [*sweep, "dim=50", f"output={folder}/a"],
            "2 cells of naive Bayes on those": [*cheap, "dim=range(1,3)", f"output={folder}/b"],
            "20 such cells": [*cheap, "dim=range(1,21)", f"output={folder}/c"],
            "a report of 4,000 settings": ["report", folder],
        }
        runs = {what: watched(*FUZZYLASH, *arguments) for what, arguments in commands.items()}
        refused = ["run", "dataset=custom", f"dataset.path={folder}/rows.csv.gz", f"output={folder}/d"]
        runs["refusing a `.csv.gz` of 30 million rows"] = watched(*FUZZYLASH, *refused, status=1)
    for what, run in runs.items():
        yield f"| {what} | {run.seconds:.0f} s | {run.gigabytes:.2f} GB | {run.own_gigabytes:.2f} GB |"
