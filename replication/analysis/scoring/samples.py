"""The forms in which a held-out set reaches a metric."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from replication.tasks.task import Outputs


@dataclass
class Sample:
    """The outputs of one held-out set. With `weights`, a metric gives one value for each resample."""

    outputs: Outputs
    weights: np.ndarray | None = None  # (rows, resamples): how often each was drawn

    @property
    def rows(self) -> np.ndarray:
        return self.outputs["row"]

    @property
    def class_sizes(self) -> np.ndarray:
        return np.array([len(self.rows)])

    def mean(self, values: np.ndarray) -> Any:
        """Of one value for each row."""
        if self.weights is None:
            return values.mean()
        return values.astype(float) @ self.weights[self.rows] / self.weights[self.rows].sum(axis=0)


@dataclass
class Repeats:
    """The same documents, scored after each of several random draws or starts. A metric is its mean over these."""

    samples: list[Any]

    @property
    def rows(self) -> np.ndarray:
        return self.samples[0].rows

    @property
    def class_sizes(self) -> np.ndarray:
        return self.samples[0].class_sizes
