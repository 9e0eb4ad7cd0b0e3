"""Documents as a user's files or Python objects give them, before their labels are checked or any row is left out."""

from dataclasses import dataclass, field

import numpy as np

from replication.corpora.corpus import Layout, Places, Vectors, count_rows
from replication.corpora.formats.labels import are_empty
from replication.corpora.formats.matrix import Numbers


@dataclass(eq=False)
class Rows:
    content: list[str] | Numbers
    cells: dict[str, list[str]]  # by role, such as label, group, split and id, where the rows have them
    places: Places = field(default_factory=lambda: Places([], []))  # empty for Python objects
    layout: Layout = field(default_factory=Layout)
    class_names: list[str] = field(default_factory=list)  # the labels that the file stores as 0, 1, …
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return count_rows(self.documents)

    @property
    def is_from_file(self) -> bool:
        return bool(self.places.files)

    @property
    def documents(self) -> list[str] | Vectors:
        return self.content if isinstance(self.content, list) else self.content.values

    @property
    def missing(self) -> np.ndarray:
        """For each row, whether it has no text or no vector. Its content is then "" or zeros."""
        if isinstance(self.content, list):
            return are_empty(self.content)
        return np.zeros(len(self), bool) if self.content.missing is None else self.content.missing

    def names_of(self, is_chosen: np.ndarray) -> list[object]:
        """For a message: their lines, or their positions among Python objects."""
        names = self.places.names() if self.is_from_file else range(len(self))
        return [names[row] for row in np.flatnonzero(is_chosen).tolist()]
