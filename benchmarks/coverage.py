"""Do the intervals cover? Usage: python -m benchmarks.coverage OUT. docs/statistics.md describes the simulation."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed

from benchmarks import populations
from benchmarks.populations import FOLDS, POPULATIONS, population
from replication.analysis.held_out import HeldOut
from replication.analysis.metrics import METRICS, Metric
from replication.analysis.resampling import Resamples
from replication.analysis.statistics import TIE, WIDENING, Scores, optimism
from replication.experiment.record import Predictions

SIZES, SAMPLES, TEST_SETS_PER_FIT = (500, 2000), 200, 20
TRIED = ("f1", "accuracy", "roc_auc", "average_precision")
CHOSEN_ON, WIDENINGS = "Ohsumed, C14", np.arange(100, 165, 5) / 100
# The fits are most of the time, so they are kept. Delete the folder after a change to the methods.
_KEPT = Memory("studies/coverage", verbose=0)


@dataclass
class Trial:
    """One sample, under one metric."""

    bootstrap: Scores  # not widened
    folds: Scores | None = None
    honest_best: float = np.nan
    truth: np.ndarray | None = None


def cross_validation(name: str, size: int, seed: int) -> dict[str, Trial]:
    settings = _KEPT.cache(populations.cross_validated)(name, size, seed)
    n_classes, resamples, trials = settings[0].scores.shape[1], Resamples(size), {}
    folds = [[HeldOut(own.take(own.fold == fold), n_classes) for own in settings] for fold in range(FOLDS)]
    for metric in map(METRICS.get, TRIED):
        values = np.array([[metric.compute(held) for held in fold] for fold in folds], dtype=float)
        values = values[np.isfinite(values).all(axis=1)]  # a fold without a positive has no ordering
        resampled = np.column_stack([resamples.scores(own, n_classes, metric) for own in settings])
        means, winners = values.mean(axis=0), np.nan_to_num(resampled).argmax(axis=1)
        left_out = {j: resamples.scores(settings[j], n_classes, metric, True) for j in {means.argmax(), *winners}}
        honest = means.max() - optimism(winners, left_out, means.argmax())
        bootstrap = Scores.of_resamples(means, resampled, size, 1.0)
        trials[metric.name] = Trial(bootstrap, Scores.of_folds(values, FOLDS), honest)
    return trials


def holdout(name: str, size: int, seed: int) -> list[dict[str, Trial]]:
    """Test sets for one fit of each setting. The truth is that fit's score on all other documents."""
    everywhere, resamples = populations.fitted_once(name, size, seed), Resamples(size)
    truth = {metric: _scores(everywhere, METRICS[metric]) for metric in TRIED}
    random, found = np.random.default_rng(seed), []
    for _ in range(TEST_SETS_PER_FIT):
        drawn = random.choice(len(everywhere[0].row), size, replace=False)
        settings, trials = [replace(own.take(drawn), row=np.arange(size)) for own in everywhere], {}
        for metric in map(METRICS.get, TRIED):
            resampled = np.column_stack([resamples.scores(own, own.scores.shape[1], metric) for own in settings])
            bootstrap = Scores.of_resamples(_scores(settings, metric), resampled, size, 1.0)
            trials[metric.name] = Trial(bootstrap, truth=truth[metric.name])
        found.append(trials)
    return found


def _scores(settings: list[Predictions], metric: Metric) -> np.ndarray:
    return np.array([metric.compute(HeldOut(own, own.scores.shape[1])) for own in settings])


def judged(samples: list[Scores], truths: list[np.ndarray], scale: float) -> dict[str, float]:
    """Means over the samples, whose errors are multiplied by `scale`."""
    rows, covered = [], []
    for scores, truth in zip(samples, truths, strict=True):
        scores = replace(scores, deviations=scale * scores.deviations)
        pairs = [(scores.estimate(i, less=j), truth[i] - truth[j]) for i, j in combinations(range(len(truth)), 2)]
        ranked, gaps = scores.against_the_best(), truth - truth.max()
        covered.append([found.low - TIE <= true <= found.high + TIE for found, true in pairs])
        row = {
            "half_width": np.mean([found.high - found.mean for found, _ in pairs]),
            "best_is_contender": ranked["contender"][truth.argmax()],
            "all_gaps_covered": ((ranked["low"] - TIE <= gaps) & (gaps <= ranked["high"] + TIE)).all(),
            "contenders": ranked["contender"].sum(),
        }
        rows.append(row)
    by_pair = np.mean(covered, axis=0)
    return {"pairs_covered": by_pair.mean(), "worst_pair": by_pair.min()} | pd.DataFrame(rows).mean().to_dict()


def case(name: str, size: int, parallel: Parallel) -> Iterator[dict[str, object]]:
    # Samples without replacement vary less than samples from an endless population, and intervals must not gain by it.
    finite = np.sqrt(1 - size / len(population(name)[1]))
    validated = parallel(delayed(cross_validation)(name, size, seed) for seed in range(SAMPLES))
    fits = parallel(delayed(holdout)(name, size, seed) for seed in range(SAMPLES // TEST_SETS_PER_FIT))
    for metric in TRIED:
        about, trials = {"corpus": name, "size": size, "metric": metric}, [own[metric] for own in validated]
        means = np.array([trial.bootstrap.means for trial in trials])
        truth = means.mean(axis=0)
        truths, picked = [truth] * SAMPLES, truth[means.argmax(axis=1)].mean()
        flattery = {
            "bias_of_best": means.max(axis=1).mean() - picked,
            "bias_when_corrected": np.mean([trial.honest_best for trial in trials]) - picked,
        }
        for widening in WIDENINGS if (name, metric) == (CHOSEN_ON, "f1") else (1.0, WIDENING):
            found = judged([trial.bootstrap for trial in trials], truths, widening * finite)
            yield about | {"intervals": "bootstrap", "widening": widening} | found | flattery
        yield about | {"intervals": "folds"} | judged([trial.folds for trial in trials], truths, finite)
        tests = [own[metric] for fit in fits for own in fit]
        found = judged([test.bootstrap for test in tests], [test.truth for test in tests], finite)
        yield about | {"intervals": "holdout", "widening": 1.0} | found


if __name__ == "__main__":
    with Parallel(-1) as workers:
        table = pd.DataFrame(row for name, size in product(POPULATIONS, SIZES) for row in case(name, size, workers))
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    table.to_csv(Path(sys.argv[1], "coverage.csv"), index=False, float_format="%.4g")
    tried = table.query("corpus == @CHOSEN_ON and metric == 'f1' and intervals == 'bootstrap'")
    covered = tried.groupby("widening")["pairs_covered"].min()
    print(f"The least widening that covers 95% on {CHOSEN_ON}: {covered.index[covered >= 0.95].min()}")
    print(f"In use: {WIDENING}")
