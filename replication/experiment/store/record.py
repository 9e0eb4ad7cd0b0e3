"""The record of a cell that has run, as a typed form of the stored JSON."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from replication.errors import InputError
from replication.experiment.cell import Cell
from replication.experiment.store.provenance import Provenance

FORMAT_VERSION = 3


def check_format(found: Any, path: Path) -> None:
    if not isinstance(found, int) or found > FORMAT_VERSION:
        raise InputError(f"{path} has format {found}; this release reads up to {FORMAT_VERSION}. Upgrade fuzzylash.")


@dataclass
class CorpusFacts:
    documents: int
    empty_documents: int
    classes: list[str]
    class_sizes: list[int]
    credit: str
    notes: list[str]
    queries: int = 0
    sampled_from: int = 0  # the number of documents in the file, if only a sample of them was used
    is_matrix: bool = False  # whether it was given as vectors or counts


@dataclass
class Totals:
    """Sums over the folds. The times are the classifier's or the task's, in CPU seconds."""

    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    straddling_duplicates: int = 0


@dataclass
class DocumentMap:
    """A sample of the documents on the first two principal axes of their features."""

    truth: np.ndarray  # each document's class
    positions: np.ndarray  # (documents, 2), scaled to lie between −1 and 1
    variance: np.ndarray  # each axis's share of the features' variance


@dataclass
class Record:
    """One cell's outcome, without the task's outputs, which are large and are read when needed."""

    cell: Cell
    corpus: CorpusFacts
    provenance: Provenance
    folds: list[str] = field(default_factory=list)
    fits: list[dict[str, float]] = field(default_factory=list)  # diagnostics of each fit of the reducer
    totals: Totals = field(default_factory=Totals)
    warnings: dict[str, str] = field(default_factory=dict)  # the first message of each kind
    top_terms: list[list[str]] = field(default_factory=list)
    tuned: dict[str, dict[str, Any]] = field(default_factory=dict)  # per fold, the parameters that searches chose
    uses_labels: bool | None = None  # False if the reducer got no labels; None if it got them and may have used them
    seconds: float = 0.0  # from its start to its end, by the clock; 0 if that is not known
    slot: str = ""  # the request that it answered
    map: DocumentMap | None = None  # stored with the arrays, and so absent from a record that was read

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        known = {name: value for name, value in stored.items() if name in cls.__dataclass_fields__}
        typed: dict[str, Any] = {
            "cell": Cell.from_json(stored["cell"]),
            "corpus": CorpusFacts(**stored["corpus"]),
            "provenance": Provenance(**stored["provenance"]),
            "totals": Totals(**stored["totals"]),
        }
        return cls(**(known | typed))

    def to_json(self) -> dict[str, Any]:
        nested = {"corpus": asdict(self.corpus), "provenance": asdict(self.provenance), "totals": asdict(self.totals)}
        plain = {name: value for name, value in vars(self).items() if name != "map"}
        return plain | nested | {"format": FORMAT_VERSION, "cell": self.cell.to_json()}

    def diagnostics(self) -> dict[str, float]:
        """The totals, and the median over the reducer's fits, which one slow fit cannot move."""
        names = dict.fromkeys(name for fit in self.fits for name in fit)
        medians = {name: float(np.median([fit[name] for fit in self.fits if name in fit])) for name in names}
        return medians | asdict(self.totals)
