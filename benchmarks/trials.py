"""Samples from a population, each with all that its intervals are made from."""

from dataclasses import dataclass, replace

import numpy as np
from joblib import Memory

from benchmarks import populations
from benchmarks.populations import FOLDS
from replication.analysis.inference.bootstrap import Resamples
from replication.analysis.inference.statistics import optimism
from replication.analysis.scoring.classification import HeldOut
from replication.analysis.scoring.metrics import METRICS
from replication.tasks.classify import Predictions

TRIED = ("f1", "accuracy", "roc_auc", "average_precision")
TEST_SETS_PER_FIT = 20
# Fitting and resampling are nearly all of the time, so they are kept. Delete the folder after a change to either.
_KEPT = Memory("studies/coverage", verbose=0)


@dataclass
class Trial:
    """One sample, under one metric. Each array has a column per setting."""

    folds: np.ndarray
    resampled: np.ndarray
    truth: np.ndarray  # each document's class
    honest_best: float = np.nan
    true_scores: np.ndarray | None = None


@_KEPT.cache
def cross_validation(name: str, size: int, seed: int) -> dict[str, Trial]:
    settings, resamples, trials = _KEPT.cache(populations.cross_validated)(name, size, seed), Resamples(size), {}
    by_fold = np.array([_scores([own.take(own.fold == fold) for own in settings]) for fold in range(FOLDS)])
    for index, resampled in enumerate(_resampled(settings, resamples)):
        values, metric = by_fold[:, index], METRICS[TRIED[index]]
        values = values[np.isfinite(values).all(axis=1)]  # a fold without a positive has no ordering
        means, winners = values.mean(axis=0), np.nan_to_num(resampled).argmax(axis=1)
        n_classes, picked = settings[0].scores.shape[1], {means.argmax(), *winners}
        left_out = {j: resamples.scores(HeldOut(settings[j], n_classes), metric, True) for j in picked}
        honest = means.max() - optimism(winners, left_out, means.argmax())
        trials[metric.name] = Trial(values, resampled.astype(np.float32), settings[0].truth, honest)
    return trials


@_KEPT.cache
def holdout(name: str, size: int, seed: int) -> list[dict[str, Trial]]:
    """Test sets for one fit of each setting. The true score is that fit's on all other documents."""
    everywhere, resamples = populations.fitted_once(name, size, seed), Resamples(size)
    true_scores, random, found = _scores(everywhere), np.random.default_rng(seed), []
    for _ in range(TEST_SETS_PER_FIT):
        drawn = random.choice(len(everywhere[0].row), size, replace=False)
        settings = [replace(own.take(drawn), row=np.arange(size)) for own in everywhere]
        parts = zip(
            TRIED, _scores(settings), _resampled(settings, resamples).astype(np.float32), true_scores, strict=True
        )
        found.append({m: Trial(own[None], drawn, settings[0].truth, true_scores=true) for m, own, drawn, true in parts})
    return found


def _scores(settings: list[Predictions]) -> np.ndarray:
    """(metrics, settings)"""
    sets = [HeldOut(own, own.scores.shape[1]) for own in settings]
    return np.array([[METRICS[name].compute(held) for held in sets] for name in TRIED], dtype=float)


def _resampled(settings: list[Predictions], resamples: Resamples) -> np.ndarray:
    """(metrics, resamples, settings)"""
    columns = []
    with np.errstate(invalid="ignore"):
        for own in settings:
            blocks = resamples.weighted(HeldOut(own, own.scores.shape[1]))
            columns.append(np.hstack([[METRICS[name].compute(held) for name in TRIED] for held in blocks]))
    return np.stack(columns, axis=-1)
