"""What every task provides. docs/development.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from replication.corpora.corpus import Labels

# A task's raw outputs. Each array has an entry for each scored document, and `row` says which document that is.
Outputs = dict[str, np.ndarray]
# Fits the chosen classifier on features, on the classes 0…J−1 and on the groups, if there are any.
FitClassifier = Callable[[Any, np.ndarray, np.ndarray | None], Any]


@dataclass
class Split:
    train: np.ndarray
    held_out: dict[str, np.ndarray]  # rows, by the name of their fold


class Splitter(Protocol):
    """A choice of the config group `protocol`."""

    reduce_whole_corpus: bool

    def splits(self, labels: Labels, seed: int) -> list[Split]: ...


class Task(ABC):
    def splits(self, protocol: Splitter, labels: Labels, seed: int) -> list[Split]:
        """The reducer is fitted on each split's training rows, unless the protocol reduces the whole corpus."""
        return protocol.splits(labels, seed)

    @abstractmethod
    def run(self, features: Any, labels: Labels, split: Split, fit_classifier: FitClassifier) -> dict[str, Outputs]:
        """The outputs for each held-out set of the split, by its name. `features` has a row for every document."""
