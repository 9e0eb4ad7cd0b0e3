"""How each task's outputs are scored. Under holdout the validation split chooses, and only the test set counts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from replication.analysis.scoring.classification import RECALL_COLUMNS, HeldOut, precision_curve
from replication.analysis.scoring.metrics import METRICS, Metric
from replication.analysis.scoring.packed_outputs import PackedOutputs
from replication.analysis.scoring.packed_predictions import Packer
from replication.analysis.scoring.samples import Repeats, Sample
from replication.experiment.cell import CLASSIFY
from replication.experiment.corrections import lacks_groups
from replication.experiment.protocols import TEST, VALIDATION
from replication.experiment.store.record import Record
from replication.tasks.classify import Predictions
from replication.tasks.task import Outputs

POPULATION = "population"  # among a cell's packed outputs: how many documents or queries there are to resample
_MOST_SHOWN = 3


@dataclass
class Packers:
    predictions: Packer = field(default_factory=Packer)
    outputs: PackedOutputs = field(default_factory=PackedOutputs)


def is_scored(fold: Any) -> Any:
    """Of a fold's name, or of a column of them."""
    return fold != VALIDATION


def is_holdout(rows: pd.DataFrame) -> pd.Series:
    return rows["fold"] == TEST


def scored_outputs(record: Record, outputs: Outputs) -> Outputs:
    counts = is_scored(np.array(record.folds))[outputs["fold"]]
    return {name: array[counts] for name, array in outputs.items()}


class Scorer:
    """It serves any task that has rows in the table of metrics. Their functions get a `Sample`."""

    def __init__(self, task: str) -> None:
        self.metrics = [metric for metric in METRICS.values() if task in metric.tasks]
        self.main = self.across_corpora = self.metrics[0]  # what ranks settings, and what ranks methods
        self.shown = self.metrics[:_MOST_SHOWN]  # beside any other, so results.csv must have them
        self.units = "queries" if task in ("search", "neighbours") else "documents"  # what is resampled
        self.held_out = self.units if self.units == "queries" else "test set"  # what a score is for
        self.limits = (  # of the intervals, where there is one held-out set
            "They apply to the fitted models, and do not include the variation from using other "
            f"{'documents' if self.units == 'queries' else 'training documents'}."
        )

    def sample(self, record: Record, outputs: Outputs) -> Any:
        return self.sample_of(outputs)

    def sample_of(self, outputs: Outputs) -> Any:
        return Sample(outputs)

    def folds(self, record: Record, outputs: Outputs) -> dict[str, Any]:
        masks = {fold: outputs["fold"] == index for index, fold in enumerate(record.folds)}
        return {fold: self.sample(record, {k: v[mask] for k, v in outputs.items()}) for fold, mask in masks.items()}

    def measure(self, sample: Any) -> dict[str, float]:
        """A row of results.csv, without the settings."""
        values = {metric.name: score_of(sample, metric) for metric in self.metrics}
        return {"n_test": len(sample.rows)} | {name: float(v) for name, v in values.items() if v is not None}

    def details(self, record: Record, outputs: Outputs, folds: dict[str, Any], packers: Packers) -> dict[str, list]:
        """The cell's rows for further tables, by the table's name. What resampling needs goes to a packer."""
        kept = {name: own for name, own in scored_outputs(record, outputs).items() if name != "ranked"}
        if kept["row"].min() >= record.corpus.documents:  # they are queries, and no document is resampled
            kept["row"] = kept["row"] - record.corpus.documents
            size = record.corpus.queries
        else:
            size = record.corpus.documents
        packers.outputs.add(record.cell.id, kept | {POPULATION: np.array([size])})
        return {}


class RepeatedScorer(Scorer):
    """For a task that labels or clusters the same documents several times. Its metrics get a `HeldOut` of each."""

    def __init__(self, task: str) -> None:
        super().__init__(task)
        if task == "cluster":
            self.units, self.held_out, self.shown = "documents and any starts of k-means", "clusterings", [self.main]
            self.limits = "They do not include the variation from reducing and clustering other documents."
        else:
            self.units = "documents and the draws of labels"
            self.limits = "They do not include the variation from fitting the reducer on other documents."

    def sample_of(self, outputs: Outputs) -> Repeats:
        arrays = {name: outputs[name] for name in ("row", "fold", "truth", "predicted")}
        whole, n_classes = Predictions(**arrays), int(max(outputs["truth"].max(), outputs["predicted"].max())) + 1
        return Repeats(
            [HeldOut(whole.take(outputs["repeat"] == one), n_classes) for one in np.unique(outputs["repeat"])]
        )


class ClassificationScorer(Scorer):
    """Its metrics get a `HeldOut`. It adds confusion counts, precision curves and the majority rate."""

    def __init__(self, task: str = CLASSIFY.name) -> None:
        super().__init__(task)
        self.main, self.across_corpora = METRICS["f1"], METRICS["macro_f1"]
        self.shown = [METRICS["accuracy"], self.main]

    def sample(self, record: Record, outputs: Outputs) -> HeldOut:
        return HeldOut(Predictions(**outputs), len(record.corpus.classes))

    def measure(self, sample: HeldOut) -> dict[str, float]:
        row = super().measure(sample)
        if sample.n_classes == 2:
            (row["tn"], row["fp"]), (row["fn"], row["tp"]) = sample.confusion.tolist()
        return row | {"majority_rate": sample.true.max() / sample.true.sum()}

    def details(self, record: Record, outputs: Outputs, folds: dict[str, Any], packers: Packers) -> dict[str, list]:
        cell, classes, tables = record.cell, record.corpus.classes, {}
        if (curve := precision_curve([held for fold, held in folds.items() if is_scored(fold)])) is not None:
            tables["precision_recall"] = [dict(zip(RECALL_COLUMNS, curve.round(3), strict=True))]
        scored = self.sample(record, scored_outputs(record, outputs))
        if len(classes) > 2:  # results.csv has the counts of two
            pairs = np.argwhere(counts := scored.confusion)
            tables["confusion"] = [
                {"true": classes[i], "predicted": classes[j], "count": counts[i, j]} for i, j in pairs
            ]
        if not lacks_groups(cell, scored.predictions.group):
            packers.predictions.add(
                cell.id, cell.corpus[:16], record.corpus.documents, len(classes), scored.predictions
            )
        return tables


def scorer_of(task: str) -> Scorer:
    kinds = {CLASSIFY.name: ClassificationScorer, "cluster": RepeatedScorer, "few_labels": RepeatedScorer}
    return kinds.get(task, Scorer)(task)


def score_of(sample: Any, metric: Metric) -> Any:
    if isinstance(sample, Repeats):
        return np.mean([metric.compute(one) for one in sample.samples])
    return metric.compute(sample)


def fold_metrics(record: Record, outputs: Outputs) -> dict[str, dict[str, float]]:
    scorer = scorer_of(record.cell.task.name)
    return {fold: scorer.measure(sample) for fold, sample in scorer.folds(record, outputs).items()}


def majority_rates(results: pd.DataFrame, of_corpus: dict[str, float]) -> pd.Series:
    """What one constant answer scores, for each row. `of_corpus` has the largest class's share, by cell.

    Each fold's commonest class may be another, so the mean of the folds' own rates overstates it.
    """
    counts = results.reindex(columns=["tp", "fn", "n_test", "majority_rate"]).astype(float)

    def rate(sums: pd.DataFrame) -> pd.Series:
        positives = (sums["tp"] + sums["fn"]) / sums["n_test"]
        return positives.where(positives > 0.5, 1 - positives)

    pooled = (
        results["cell"]
        .map(of_corpus)
        .astype(float)
        .fillna(rate(counts.groupby(results["cell"]).transform("sum", min_count=1)))
    )
    covers_corpus = ~is_holdout(results).groupby(results["cell"]).transform("any")  # a test set keeps its own
    return pooled.where(covers_corpus).fillna(counts["majority_rate"]).fillna(rate(counts))
