"""Finding a table's vectors: a column with one in each cell, or numbered columns such as e0, e1, …"""

import re
from collections import defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase

import numpy as np

from replication.corpora.formats import columns, vector_cells
from replication.corpora.formats.numeric_columns import looks_numeric, numbers_of
from replication.corpora.formats.table import Nested, Numbers, Source, Table, plain_name
from replication.errors import InputError

_SHORTEST_SERIES = 8  # fewer numbered columns are not offered as vectors


def with_vector_cells(table: Table, taken: Collection[int]) -> list[int]:
    def holds_vectors(j: int) -> bool:
        if j in table.ragged:
            lengths = table.ragged[j].lengths
            counts = np.unique(lengths[lengths > 1], return_counts=True)[1]
            return len(counts) > 0 and counts.max() >= counts.sum() / 2
        name = plain_name(table.header[j])
        cells = (own[j] for _, own in table.rows if j < len(own))
        return name not in columns.LABEL_NAMES and vector_cells.are_vectors(cells, name not in columns.TEXT_NAMES)

    return [j for j in range(len(table.header)) if j not in taken and holds_vectors(j)]


def nested_vectors(table: Table) -> list[str]:
    """The dotted paths that lead to vectors."""
    first = Table(table.header, table.rows[: vector_cells.SAMPLE_CELLS])
    paths = columns.paths_in(first)
    return [path for path in paths if vector_cells.are_vectors(columns.values_at(first, path) or [], False)]


def numbered_series(table: Table, taken: Collection[int], shortest: int = _SHORTEST_SERIES) -> dict[str, list[int]]:
    """Numeric columns whose names differ only in a final number, by what comes before it, in that number's order."""
    found = defaultdict(list)
    for j, heading in enumerate(table.header):
        if j not in taken and (parts := re.fullmatch(r"(.*?)(\d{1,9})", heading)) and looks_numeric(table, j):
            found[parts[1]].append((int(parts[2]), j))
    return {start: [j for _, j in sorted(own)] for start, own in found.items() if len(own) >= shortest}


def stated_vectors(table: Table, name: object, taken: Collection[int]) -> list[int]:
    """The columns that dataset.vectors names: one with vectors, one of a numbered series, a pattern or a list."""
    if isinstance(name, list) and len(name) != 1:
        return [columns.named_column(table, "vectors", one) for one in name or [name]]
    name, series = str(name[0] if isinstance(name, list) else name), numbered_series(table, taken, shortest=2)
    if not columns.columns_named(table, name):
        matching = [j for j, heading in enumerate(table.header) if j not in taken and fnmatchcase(heading, name)]
        if found := series.get(name) or series.get(f"{name}_") or matching:
            return found
    index = columns.named_column(table, "vectors", name)
    if with_vector_cells(table, set(range(len(table.header))) - {index}):
        return [index]
    return next((own for own in series.values() if index in own), [index])


def vectors_in(table: Table, chosen: list[int], source: Source) -> Numbers:
    if len(chosen) > 1:
        others = set(range(len(table.header))) - set(chosen)
        numbers = numbers_of(table, others, source, names := [table.header[j] for j in chosen])
        place = {name: at for at, name in enumerate(numbers.names or [])}
        return Numbers(numbers.values[:, [place[name] for name in names]], names)
    [index] = chosen

    def place_of(row: int) -> str:
        return f"{source.path}, line {table.rows[row][0]}, column {table.header[index]!r}"

    ragged = table.ragged[index] if index in table.ragged else vector_cells.parsed(table.column(index), place_of)
    return vector_cells.as_matrix(ragged, place_of)


def offer(table: Table, held: list[int], taken: Collection[int]) -> list[str]:
    """A note on vectors that are not used. `held` are the columns with one in each cell."""
    found = {table.header[j]: f"{table.header[j]!r} holds vectors" for j in held}
    found |= {path: f"{path!r} holds vectors" for path in nested_vectors(table)}
    for own in numbered_series(table, taken).values():
        found[table.header[own[0]]] = f"The columns {table.header[own[0]]!r} to {table.header[own[-1]]!r} hold numbers"
    return [f"{what}. To use them as the documents, set {key_for(name)}." for name, what in found.items()][:3]


def key_for(name: str) -> str:
    value = columns.as_override([name])
    return f'"dataset.vectors={value}"' if " " in value else f"dataset.vectors={name}"


def refuse_as_text(table: Table, index: int) -> None:
    """Whole numbers are allowed: they may be the ids of words."""
    cells = table.column(index)
    if vector_cells.are_vectors(cells, with_whole_numbers=False):
        kind = "lists" if any(isinstance(cell, Nested) for cell in cells[: vector_cells.SAMPLE_CELLS]) else "rows"
        name = table.header[index]
        raise InputError(f"The column {name!r} holds {kind} of numbers, not texts. Read it with {key_for(name)}.")
