"""The metrics of search, as trec_eval defines them, and those of neighbour recall. Each is a mean over the queries."""

import numpy as np

from replication.analysis.scoring.classification import Value
from replication.analysis.scoring.samples import Sample

_RECALL_LEVELS = range(1, 10)  # in tenths


def ndcg_at_10(sample: Sample) -> Value:
    """A document's gain is its grade."""
    ranks, grades = _ranks(sample), sample.outputs["grades"].astype(float)
    gained = (grades * (ranks <= 10) / np.log2(1 + ranks)).sum(axis=1)
    best = -np.sort(-grades, axis=1)[:, :10]
    return sample.mean(_ratio(gained, best @ (1 / np.log2(2 + np.arange(best.shape[1])))))


def recall_at_100(sample: Sample) -> Value:
    return sample.mean(_ratio((_ranks(sample) <= 100).sum(axis=1), _relevant(sample)))


def grain_of_recall(sample: Sample) -> float:
    """What one missed document takes from a query's recall, as a root mean square over the queries."""
    relevant = _relevant(sample)
    return float(np.sqrt(np.mean(_ratio(relevant > 0, relevant) ** 2)))


def mean_average_precision(sample: Sample) -> Value:
    return sample.mean(_ratio(_precisions(sample).sum(axis=1), _relevant(sample)))


def interpolated_precision(sample: Sample) -> Value:
    """The mean, over the recalls 0.1 to 0.9, of the highest precision at that recall or more. Early papers used it."""
    best_from = np.maximum.accumulate(_precisions(sample)[:, ::-1], axis=1)[:, ::-1]
    needed = np.maximum(-(-np.outer(_relevant(sample), _RECALL_LEVELS) // 10), 1)
    return sample.mean(np.take_along_axis(best_from, needed - 1, axis=1).mean(axis=1))


def neighbour_recall(sample: Sample) -> Value:
    return sample.mean(sample.outputs["kept"] / sample.outputs["neighbours"])


def rescored_recall(sample: Sample) -> Value:
    return sample.mean(sample.outputs["rescored"] / sample.outputs["neighbours"])


def _ranks(sample: Sample) -> np.ndarray:
    """Infinite for a document that was not retrieved."""
    return np.where(sample.outputs["ranks"] > 0, sample.outputs["ranks"], np.inf)


def _relevant(sample: Sample) -> np.ndarray:
    return np.count_nonzero(sample.outputs["grades"], axis=1)


def _precisions(sample: Sample) -> np.ndarray:
    """At each relevant document, in the order of retrieval."""
    ranks = np.sort(_ranks(sample), axis=1)
    return np.arange(1, ranks.shape[1] + 1) / ranks


def _ratio(found: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """0 for a query without a relevant document."""
    return found / np.where(possible > 0, possible, 1)
