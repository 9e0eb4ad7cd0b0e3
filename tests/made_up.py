"""Results with known answers."""

from itertools import product

import numpy as np
import pandas as pd

from replication.papers.karami.evidence import CLASSIFIERS

# Accuracy at dims 10, 20 and 30.
AS_THE_PAPER_SAYS = {
    "fc15": [0.96, 0.96, 0.96],
    "fc2": [0.949, 0.95, 0.951],
    "svd": [0.91, 0.9, 0.89],
    "pca": [0.94, 0.92, 0.9],
}
THE_OPPOSITE = {
    "fc15": [0.80, 0.84, 0.88],
    "fc2": [0.85, 0.86, 0.87],
    "svd": [0.95, 0.955, 0.96],
    "pca": [0.92, 0.925, 0.93],
}
ALL_EQUAL = dict.fromkeys(THE_OPPOSITE, (0.9, 0.9, 0.9))


def results(curves, noise=0.0, seeds=(0,), **settings):
    """The noise moves a reducer's folds up and down, and leaves its means alone."""
    rng, rows = np.random.default_rng(0), []
    for reducer, seed in product(curves, seeds):
        shifts = noise * rng.permutation([-1, -0.5, 0, 0.5, 1])
        for (dim, accuracy), classifier, fold in product(
            zip((10, 20, 30), curves[reducer], strict=True), CLASSIFIERS, range(5)
        ):
            row = {"dataset": "made_up", "tokens": "letters", "weighting": "count", "reducer": reducer, "dim": dim}
            row |= {"classifier": classifier, "protocol": "paper", "seed": seed} | settings
            outcome = {"fold": str(fold), "n_test": 100, "accuracy": accuracy + shifts[fold], "f1": accuracy / 2}
            rows.append({"cell": "-".join(map(str, row.values())), **row, **outcome, "majority_rate": 0.8})
    return pd.DataFrame(rows)


def on_corpora(scores):
    """For each reducer, its accuracy on the corpora c0, c1, … at every dim."""
    by_corpus = [dict(zip(scores, own, strict=True)) for own in zip(*scores.values(), strict=True)]
    tables = [
        results({name: [value] * 3 for name, value in own.items()}, dataset=f"c{i}") for i, own in enumerate(by_corpus)
    ]
    table = pd.concat(tables, ignore_index=True)
    return table.assign(dim=table["dim"].mask(table["reducer"] == "none", 0)).drop_duplicates(list(table)[1:])


def on_two_tasks(classified, clustered):
    """As the benchmark's own rows. The score at a dim is the given one plus dim / 1000, on R8, TREC, Subj and IMDB."""
    tables = []
    for task, scores in (("classify", classified), ("cluster", clustered)):
        table = on_corpora(scores).query("fold == '0'").assign(task=task, quantiser="none", from_benchmark=1)
        table = table.assign(score=table["accuracy"] + table["dim"] / 1000, protocol="holdout", fold="test")
        if task == "cluster":
            table = table.query("classifier == 'adaboost'").assign(classifier="none", protocol="none", fold="all")
        own = ["macro_f1", "f1", "accuracy"] if task == "classify" else ["v_measure"]
        tables.append(table.drop(columns=["accuracy", "f1"]).assign(**dict.fromkeys(own, table["score"])))
    table = pd.concat(tables, ignore_index=True).drop(columns="score")
    table["dataset"] = table["dataset"].replace({"c0": "r8", "c1": "trec", "c2": "subj", "c3": "imdb"})
    return table.assign(cell=table["cell"] + table["task"])
