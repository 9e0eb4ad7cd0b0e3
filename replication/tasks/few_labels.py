"""Few labels: classification when only a few of the training documents have a label."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from replication.corpora.corpus import Labels
from replication.errors import InputError
from replication.tasks.task import Given, Outputs, Split, Splitter, Task, check_count

_MOST_ITERATIONS, _TOLERANCE = 1000, 1e-4


@dataclass
class FewLabels(Task):
    """Its outputs: each held-out document's class as `truth` and the answer as `predicted`, for each `repeat`."""

    per_class: int = 8
    draws: int = 10
    C: float = 1.0

    def __post_init__(self) -> None:
        check_count("per_class", self.per_class)
        check_count("draws", self.draws)
        if not (isinstance(self.C, int | float) and self.C > 0):
            raise InputError(f"task.C must be a number above 0; got {self.C!r}.")

    def splits(self, protocol: Splitter, labels: Labels, seed: int) -> list[Split]:
        """A split for each draw. The training documents that are not drawn count as unlabelled."""
        random, splits = np.random.RandomState(seed), []
        for whole in super().splits(protocol, labels, seed):
            for draw in range(self.draws):
                drawn = few_of_each(labels, whole.train, self.per_class, random)
                splits.append(Split(drawn, whole.held_out, np.setdiff1d(whole.fitted_on, drawn), draw))
        return splits

    def run(self, given: Given, split: Split) -> dict[str, Outputs]:
        from sklearn.linear_model import LogisticRegression  # slow to import

        labels, outputs = given.labels, {}
        # Centring does not change the model, since the intercept has no penalty. With it and a relative tolerance,
        # the solver also finds the model for rows that are almost equal, such as very fuzzy memberships.
        drawn = given.features[split.train].astype(np.float64)
        centre = 0 if sparse.issparse(drawn) else drawn.mean(axis=0)
        tolerance = _TOLERANCE * min(1.0, abs(drawn - centre).max())
        model = LogisticRegression(C=self.C, max_iter=_MOST_ITERATIONS, tol=tolerance)
        model.fit(drawn - centre, labels.y[split.train])
        for fold, rows in split.held_out.items():
            outputs[fold] = {
                "row": rows,
                "truth": labels.y[rows],
                "predicted": model.predict(given.features[rows] - centre),
                "repeat": np.full(len(rows), split.repeat),
                **({} if labels.groups is None else {"group": labels.groups[rows]}),
            }
        return outputs


def few_of_each(labels: Labels, rows: np.ndarray, count: int, random: np.random.RandomState) -> np.ndarray:
    """A class with fewer rows than `count` gives all that it has."""
    shuffled = random.permutation(rows)
    return np.sort(np.concatenate([shuffled[labels.y[shuffled] == label][:count] for label in np.unique(labels.y)]))
