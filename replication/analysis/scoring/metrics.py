"""The table of metrics. Each is a function of a task's stored outputs for one held-out set."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from replication.analysis.scoring import classification, clustering, retrieval
from replication.analysis.scoring.classification import Value
from replication.experiment.cell import CLASSIFY


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    compute: Callable[[Any], Value]  # of what the task's scorer makes of one held-out set
    tasks: tuple[str, ...] = (CLASSIFY.name,)
    direction: int = 1  # −1 if lower is better
    bounds: tuple[float, float] = (0, 1)
    in_percent: bool = False
    constant_score: str | None = None  # the column of results.csv that holds a constant answer's score
    tolerance: float = 1e-9  # of verify: results.csv holds ten digits
    weighs_classes: bool = True  # so that a document of a rare class counts for more
    # About how much a typical error takes from one document's or query's score. It may depend on the held-out set.
    grain: float | Callable[[Any], float] = 1.0
    needs_scores: bool = False  # which only the records hold

    def typical_step(self, sample: Any) -> float:
        """About how far one typical error moves it. Resampling cannot show an error that never occurred."""
        return self.step(sample.class_sizes) * (self.grain(sample) if callable(self.grain) else self.grain)

    def step(self, class_sizes: np.ndarray) -> float:
        """About how far it moves when one document or query goes from right to wrong."""
        sizes = class_sizes[class_sizes > 0]
        if not np.isfinite(self.bounds[1]):
            return 0.0
        if not self.weighs_classes or len(class_sizes) == 1:
            return 1 / sizes.sum()
        return 1 / sizes.min() if len(class_sizes) == 2 else float(np.linalg.norm(1 / sizes)) / len(sizes)

    def clipped(self, bound: Any) -> Any:
        """The end of an interval, within what the metric can be."""
        return np.clip(bound, *self.bounds)

    def clipped_difference(self, bound: Any) -> Any:
        return np.clip(bound, self.bounds[0] - self.bounds[1], self.bounds[1] - self.bounds[0])

    def spell(self, value: float) -> str:
        return f"{100 * value:.2f}%" if self.in_percent else f"{value:.3f}"


# A task other than classification ranks by the first of its rows.
METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "accuracy",
            "accuracy",
            classification.accuracy,
            in_percent=True,
            constant_score="majority_rate",
            weighs_classes=False,
        ),
        Metric("f1", "F1", classification.f1),
        Metric("precision", "precision", classification.precision),
        Metric("recall", "recall", classification.recall),
        Metric("balanced_accuracy", "balanced accuracy", classification.balanced_accuracy, in_percent=True),
        Metric("mcc", "MCC", classification.mcc, bounds=(-1, 1)),
        # It comes from single-precision scores.
        Metric(
            "log_loss",
            "cross-entropy",
            classification.log_loss,
            direction=-1,
            bounds=(0, inf),
            tolerance=1e-6,
            needs_scores=True,
        ),
        Metric("macro_f1", "macro-F1", classification.macro_f1, tasks=(CLASSIFY.name, "few_labels")),
        Metric("roc_auc", "ROC-AUC", classification.roc_auc, needs_scores=True),
        Metric("average_precision", "average precision", classification.average_precision, needs_scores=True),
        Metric("v_measure", "V-measure", clustering.v_measure, ("cluster",), weighs_classes=False),
        Metric("unclustered", "unclustered share", clustering.unclustered, ("cluster",), -1, weighs_classes=False),
        Metric("ndcg_at_10", "nDCG@10", retrieval.ndcg_at_10, ("search",), grain=0.3),
        Metric("recall_at_100", "recall@100", retrieval.recall_at_100, ("search",), grain=retrieval.grain_of_recall),
        Metric("map", "MAP", retrieval.mean_average_precision, ("search",), grain=0.3),
        Metric(
            "interpolated_precision", "interpolated precision", retrieval.interpolated_precision, ("search",), grain=0.3
        ),
        Metric("neighbour_recall", "neighbour recall", retrieval.neighbour_recall, ("neighbours",), grain=0.1),
        Metric("rescored_recall", "recall after rescoring", retrieval.rescored_recall, ("neighbours",), grain=0.3),
    )
}
