"""Handing out a table's columns to roles. A role goes only to a column that a key names, or that has no rival."""

import re
from collections import defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase

from replication.corpora.corpus import listing
from replication.corpora.formats.names import plain_name
from replication.corpora.formats.source import Source, as_list
from replication.corpora.formats.table import Column, Kind, Table
from replication.errors import InputError
from replication.wording import as_override, counted

_MOST_SHOWN = 16


class Columns:
    """`taken` has the columns of each role, and `free` all the others."""

    def __init__(self, table: Table, source: Source) -> None:
        self.table, self.source = table, source
        self.free = list(table.columns)
        self.taken: dict[str, list[Column]] = {}

    def take(self, role: str, columns: list[Column]) -> None:
        if columns:
            self.taken[role] = columns
            used = set(columns)
            self.free = [column for column in self.free if column not in used]

    def choose(self, role: str, *candidates: list[Column], is_needed: bool = False, advice: str = "") -> bool:
        """Whether the role is filled. The first list that is not empty decides, and must have one column only."""
        rivals = next(filter(None, candidates), [])
        if role in self.taken or not (rivals or is_needed):
            return role in self.taken
        if len(rivals) != 1:
            raise self.unclear(role, rivals, advice)
        self.take(role, rivals)
        return True

    def unclear(self, role: str, rivals: list[Column], advice: str = "") -> InputError:
        among = f": {listing([column.name for column in rivals], 5)} could" if rivals else ""
        key = as_override(f"dataset.{role}", [rivals[0].name if rivals else "COLUMN"])
        return self.refusal(f"It is not clear which column holds the {role}{among}. Name it, as in {key}. {advice}")

    def refusal(self, problem: str) -> InputError:
        columns = self.table.columns
        shown = columns if len(columns) <= _MOST_SHOWN else [*columns[: _MOST_SHOWN - 4], *columns[-4:]]
        lines = [f"  {column.name!r}: {_example(column)}" for column in shown]
        if len(shown) < len(columns):
            lines.insert(-4, f"  … {counted(len(columns) - len(shown), 'more column')}")
        return InputError("\n".join([problem.strip(), f"The columns of {self.source.path.name} are:", *lines]))

    def of_kind(self, *kinds: Kind, nested: bool | None = None) -> list[Column]:
        """Values that were gathered from a list are never chosen without a key."""
        found = [column for column in self.free if column.kind in kinds and not column.list_path]
        return [column for column in found if nested in (None, column.is_nested)]

    def matching(self, name: object) -> list[Column]:
        columns = self.table.columns
        exact = [column for column in columns if column.name == str(name)]
        return exact or [column for column in columns if plain_name(column.name) == plain_name(name)]

    def stated(self, key: str, name: object) -> Column:
        """The column that a key names. A step 0 in a dotted path is for lists that have one item."""
        without_steps = re.sub(r"\.\d+(?=\.|$)", "", str(name))
        found = self.matching(name) or self.matching(without_steps)
        if len(found) != 1:
            raise self.refusal(f"dataset.{key}={name} {'names several columns' if found else 'is not a column'}.")
        [column] = found
        if not self.matching(name):
            ends_in_list = not str(name).endswith(column.name.rpartition(".")[2])
            is_cut = ends_in_list and any(isinstance(value, list) and value[1:] for value in column.values)
            if column.list_path or is_cut or re.search(r"\.[1-9]\d*(\.|$)", str(name)):
                raise InputError(
                    f"dataset.{key}={name} would read one item of lists that have more. dataset.{key}={column.name} "
                    f"takes them all. For a row per item, add dataset.rows={column.list_path or column.name}."
                )
        return column

    def stated_vectors(self, value: object) -> list[Column]:
        """One column with vectors, a numbered series by its start or by one of its columns, a pattern, or a list."""
        if len(names := as_list(value)) != 1:
            return [self.stated("vectors", name) for name in names or [value]]
        name, series = str(names[0]), numbered_series(self.free, shortest=2)
        if not self.matching(name):
            by_pattern = [column for column in self.free if fnmatchcase(column.name, name)]
            if found := series.get(name) or series.get(f"{name}_") or by_pattern:
                return found
        column = self.stated("vectors", name)
        return next((columns for columns in series.values() if column in columns), [column])


def named(columns: list[Column], words: Collection[str]) -> list[Column]:
    return [column for column in columns if column.word in words]


def numbered_series(columns: list[Column], shortest: int) -> dict[str, list[Column]]:
    """Numeric columns whose names differ only in a final number, by what comes before it, in that number's order."""
    found: dict[str, dict[Column, int]] = defaultdict(dict)
    for column in columns:
        parts = re.fullmatch(r"(.*?)(\d{1,9})", column.name)
        if parts and column.kind is Kind.NUMBERS:
            found[parts[1]][column] = int(parts[2])
    return {start: sorted(series, key=series.__getitem__) for start, series in found.items() if len(series) >= shortest}


def _example(column: Column) -> str:
    if column.kind is Kind.EMPTY:
        return "empty"
    first = repr(column.sample[0]) if column.sample else "an array"
    shown = first if len(first) <= 50 else f"{first[:50]}…"
    return (
        f"{shown} (several in each row; dataset.rows={column.list_path} makes each a row)"
        if column.list_path
        else shown
    )
