"""Objects inside a table's cells. Each value in them becomes a column, named by its dotted path."""

from collections.abc import Iterator, Sequence
from typing import Any

from replication.corpora.formats.source import Source
from replication.corpora.formats.table import Column, DottedPath, Kind, Table
from replication.errors import InputError
from replication.io import files

_MOST_KEYS, _DEEPEST = 1000, 10


def flattened(table: Table, source: Source, rows: str | None) -> Table:
    """`rows` is the path to a list whose items are the rows."""
    if rows:
        table = _with_row_per_item(table, rows)
        files.check_limit(source.path, len(table.lines or ()), files.MAX_ROWS, "rows")
    columns: list[Column] = []
    for column in table.columns:
        columns += _leaves(column.name, column.values) if column.kind is Kind.OBJECTS else [column]
    return Table(columns, table.lines, table.has_header)


def _leaves(name: str, values: Sequence[Any], list_path: str | None = None) -> Iterator[Column]:
    objects = [_objects_in(value) for value in values]
    keys = dict.fromkeys(key for of_row in objects for item in of_row for key in item)
    is_leaf = not keys or len(keys) > _MOST_KEYS or name.count(".") > _DEEPEST
    is_mixed = any(value and not of_row for value, of_row in zip(values, objects, strict=True))
    if is_leaf or is_mixed:
        yield _gathered(name, values, list_path) if list_path else Column(name, values)
    if is_leaf:
        return
    if any(len(of_row) > 1 for of_row in objects):
        list_path = name
    for key in keys:
        found = [[item[key] for item in of_row if item.get(key) is not None] for of_row in objects]
        inner = found if list_path else [next(iter(of_row), None) for of_row in found]
        yield from _leaves(DottedPath(f"{name}.{key}"), inner, list_path)


def _gathered(name: str, lists: Sequence[list[Any]], list_path: str) -> Column:
    """Each cell has the values of all the items. Its kind is theirs."""
    cells = [[value for item in items for value in (item if isinstance(item, list) else [item])] for items in lists]
    column = Column(name, [cell or None for cell in cells])
    column.sample = Column(name, [item for items in lists for item in items]).sample
    column.list_path = list_path
    return column


def _objects_in(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, dict):
        return [value]
    if isinstance(value, list) and any(isinstance(item, list | dict) for item in value[:2]):
        return [inner for item in value for inner in _objects_in(item)]
    return []


def _with_row_per_item(table: Table, path: str) -> Table:
    """The other values of a row are repeated for each of its items."""
    outer = next((column for column in table.columns if f"{path}.".startswith(f"{column.name}.")), None)
    steps = path.removeprefix(outer.name).split(".")[1:] if outer else []
    items = [_each(value, steps) for value in outer.values] if outer else []
    if not any(items):
        raise InputError(f"dataset.rows={path} is not the path to a list.")
    rows = [row for row, of_row in enumerate(items) for _ in of_row]
    columns = []
    for column in table.columns:
        values = [item for of_row in items for item in of_row] if column is outer else [column.values[i] for i in rows]
        columns.append(Column(column.name, values, column.role))
    return Table(columns, [table.lines[row] if table.lines else row + 1 for row in rows])


def _each(value: Any, steps: list[str]) -> list[Any]:
    """Copies of the value, with one item in place of each list along the steps."""
    if isinstance(value, list):
        return [copy for item in value for copy in _each(item, steps)] if steps else value
    if isinstance(value, dict) and steps:
        return [value | {steps[0]: copy} for copy in _each(value.get(steps[0]), steps[1:])]
    return [] if value is None or steps else [value]
