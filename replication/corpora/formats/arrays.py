"""A whole array as a column: a matrix, or a value for each of a matrix's rows."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from replication.corpora.formats.matrix import Numbers, check_finite, checked
from replication.corpora.formats.table import Column, Kind, Table


class ArrayColumn(Column):
    """It is loaded only if it gets a role, or to show its first value."""

    is_open_ended = False  # as for Numbers
    feature_names: list[str] | None = None

    def __init__(self, name: str, load: Callable[[], Any], path: Path, kind: Kind | None = None) -> None:
        super().__init__(name)
        self.load, self.path = load, path
        if kind is not None:
            self.kind = kind
            self.sample = []

    @cached_property
    def values(self) -> list[Any]:
        array = self.load()
        array = array.toarray() if sparse.issparse(array) else array
        has_column_per_class = array.ndim == 2 and min(array.shape) > 1 and np.isin(array, (-1, 0, 1)).all()
        if has_column_per_class:
            return [(1 + np.flatnonzero(row == 1)).tolist() for row in array]
        return np.ravel(array).tolist()

    def matrix(self, place: Callable[[int], str]) -> Numbers:
        array = self.load()
        if not isinstance(array, np.memmap):
            return Numbers(checked(array, self.path), self.feature_names, self.is_open_ended)
        check_finite(array, self.path)
        return Numbers(array)


def matrix_table(matrix: Any, path: Path, *others: Column) -> Table:
    column = ArrayColumn("matrix", lambda: matrix, path, Kind.VECTORS)
    column.role = "vectors"
    return Table([column, *others])
