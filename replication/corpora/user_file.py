"""Reading one of the user's files: its format gives columns, those get roles, and the roles give rows."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from urllib.parse import unquote

import numpy as np

from replication.corpora.columns import Columns
from replication.corpora.corpus import Layout, Places
from replication.corpora.formats import readers
from replication.corpora.formats.arrays import ArrayColumn
from replication.corpora.formats.cells import Nested, as_number, as_text
from replication.corpora.formats.matrix import Numbers, checked
from replication.corpora.formats.source import Source
from replication.corpora.formats.splits import as_parts
from replication.corpora.formats.table import Column, Kind, Table
from replication.corpora.part_files import PARTITION
from replication.corpora.roles import roles_of
from replication.corpora.rows import Rows
from replication.corpora.unused import unused_notes
from replication.errors import InputError
from replication.wording import counted


class NoRowsError(InputError):
    """The file is empty, or has only a header."""


def read_file(source: Source, file_format: readers.Format) -> Rows:
    if file_format is readers.MATLAB and source.keys.text is not None:
        source.keys = replace(source.keys, text=None, vectors=source.keys.text)
    with reading(source):
        table = readers.read_table(source, file_format)
        if not table.columns or table.lines == [] or table.lines == range(0):
            raise NoRowsError(f"{source.path} has no rows of data.")
        table.columns += _partitions(source, table)
        columns = roles_of(table, source)
        list_path = next((column.list_path for column in columns.taken.get("vectors", [])), None)
        if list_path is None:
            return _rows(columns)
    if source.keys.rows is not None:
        raise InputError(f"Each row of {source.path} has several vectors. Set dataset.rows={list_path}.")
    notes = [f"Each item of {list_path!r} is a row."]
    return read_file(replace(source, keys=replace(source.keys, rows=list_path), notes=notes), file_format)


def _partitions(source: Source, table: Table) -> list[Column]:
    """Spark leaves a column out of the files if it has written each of its values as a folder."""
    folders = takewhile(bool, (PARTITION.fullmatch(folder.name) for folder in source.path.parents))
    present = {column.name for column in table.columns}
    values = {found[1]: unquote(found[2]).replace("__HIVE_DEFAULT_PARTITION__", "") for found in folders if found}
    size = len(table.lines or ())
    return [Column(name, [value] * size) for name, value in values.items() if size and name not in present]


@contextmanager
def reading(source: Source) -> Iterator[None]:
    try:
        with source.open_files:
            yield
    except InputError as error:
        if source.caveat:
            raise InputError(f"{source.path}: {source.caveat}\n{error}") from error
        raise


def _rows(columns: Columns) -> Rows:
    source, table, taken = columns.source, columns.table, columns.taken
    single = {role: found[0] for role, found in taken.items() if role not in ("text", "vectors", "ignore")}
    cells = {role: cells_of(columns, role, column) for role, column in single.items()}
    if "split" in cells and source.keys.split is not None:
        cells["split"] = as_parts(single["split"].name, cells["split"], source.notes)
    own_names = {role: column.name for role, column in single.items() if _has_own_name(column)}
    layout = Layout(label=own_names.get("label"), id=own_names.get("id"))
    content: list[str] | Numbers
    if "text" in taken:
        parts = [map(_joined, cells_of(columns, "text", column)) for column in taken["text"]]
        content = ["\n".join(filter(None, texts)) for texts in zip(*parts, strict=True)]
        layout.text = [column.name for column in taken["text"] if _has_own_name(column)]
        found = f"text from {' and '.join(repr(column.name) for column in taken['text'])}"
    else:
        content, found = _matrix(columns, layout)
    if "title" in cells and isinstance(content, list):
        cells["body"] = content
        content = [" ".join(filter(None, pair)) for pair in zip(cells.pop("title"), content, strict=True)]
    rows = Rows(
        content, cells, layout=layout, class_names=list(single["label"].class_names) if "label" in single else []
    )
    for role, column in single.items():
        check_count(source, rows, len(column.cells), role)
    if files := [column for column in table.columns if column.role == "file"]:
        rows.places = Places([str(source.path / name) for name in files[0].cells], [None] * len(rows))
    else:
        rows.places = Places([str(source.path)] * len(rows), table.lines or range(1, len(rows) + 1))
    roles = [f"{role} from {column.name!r}" for role, column in single.items()]
    rows.notes = [f"{source.path.name}: {', '.join([found, *roles])}.", *source.notes, *unused_notes(columns)]
    return rows


def cells_of(columns: Columns, role: str, column: Column) -> list[str]:
    takes_lists = role in ("text", "label")
    if any(isinstance(cell, Nested) and not (takes_lists and cell.is_plain_list) for cell in column.cells):
        raise columns.refusal(f"The column {column.name!r} holds lists or objects, which cannot be the {role}.")
    return column.cells


def check_count(source: Source, rows: Rows, count: int, role: str) -> None:
    if count == len(rows):
        return
    advice = f"Give one {role} per row, with no header."
    if isinstance(rows.content, Numbers) and rows.content.values.shape[1] == count:
        advice = f"It has as many columns as {role}s: transpose it, so that each document is a row."
    raise InputError(f"{source.path} has {counted(len(rows), 'row')} for {counted(count, role)}. {advice}")


def _has_own_name(column: Column) -> bool:
    """Only such a name can be looked for in other files."""
    return column.role is None and not isinstance(column, ArrayColumn)


def _joined(cell: str) -> str:
    """A text may come as a list of its words or sentences."""
    return " ".join(as_text(cell.value)) if isinstance(cell, Nested) else cell


def _matrix(columns: Columns, layout: Layout) -> tuple[Numbers, str]:
    """Also returns where it is from, for a note."""
    source, lines, chosen = columns.source, columns.table.lines, columns.taken["vectors"]

    def place_in(column: Column) -> Callable[[int], str]:
        return lambda row: f"{source.path}, line {lines[row] if lines else row + 1}, column {column.name!r}"

    first, origin = chosen[0], f" from {chosen[0].name!r}"
    if len(chosen) > 1:
        values = np.stack([_numbers(column, place_in(column)) for column in chosen], axis=1)
        numbers = Numbers(checked(values, source.path), [column.name for column in chosen])
        numbers.are_stated = source.keys.vectors is not None and not columns.matching(source.keys.vectors)
        origin += f" to {chosen[-1].name!r}"
    else:
        _refuse_sparse_parts(columns, first)
        numbers = first.matrix(place_in(first))
        layout.vectors = first.name if _has_own_name(first) else None
    layout.features, layout.is_matrix = numbers.names, True
    height, width = numbers.values.shape
    shape = "" if numbers.is_open_ended else f" and {counted(width, 'column')}"
    return numbers, f"a matrix of {counted(height, 'row')}{shape}{origin if first.name != 'matrix' else ''}"


def _refuse_sparse_parts(columns: Columns, values: Column) -> None:
    indices = columns.matching(values.name.removesuffix("values") + "indices")
    if any(column.kind is not Kind.EMPTY for column in indices):
        raise InputError(
            f"{values.name!r} and {indices[0].name!r} are the parts of sparse vectors. Save them as one matrix with "
            "scipy.sparse.save_npz."
        )


def _numbers(column: Column, place: Callable[[int], str]) -> np.ndarray:
    try:
        return np.fromiter(map(float, column.values), np.float64)
    except (TypeError, ValueError, OverflowError):
        values = np.empty(len(column.cells))
    for row, cell in enumerate(column.cells):
        try:
            values[row] = as_number(cell)
        except ValueError:
            raise InputError(
                f"{place(row)}: {cell[:40]!r} is not a number such as 0.5, which a matrix needs. If the file has "
                "texts, name them with dataset.text=."
            ) from None
    return values
