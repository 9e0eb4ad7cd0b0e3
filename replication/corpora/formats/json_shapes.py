"""The shapes in which one JSON value holds a table: pandas' orients, a wrapped list, a list for each split."""

from typing import Any

from replication.corpora.corpus import listing
from replication.corpora.formats.header import find_table, numbered_columns
from replication.corpora.formats.splits import are_parts
from replication.corpora.formats.table import Source, Table, as_text, plain_name
from replication.errors import InputError


def of_objects(objects: list[tuple[int, Any]], source: Source) -> Table:
    for line, one in objects:
        if not isinstance(one, dict):
            raise InputError(f'{source.path}, line {line}: expected an object such as {{"text": …, "label": …}}.')
    header = list(dict.fromkeys(key for _, one in objects for key in one))
    return Table(header, [(line, as_text(map(one.get, header))) for line, one in objects])


def of_value(value: Any, source: Source) -> Table:
    if isinstance(value, list):
        return _of_list(value, source)
    if not isinstance(value, dict) or _is_one_row(value, source):
        return of_objects([(1, value)], source)
    lists = {key: items for key, items in value.items() if isinstance(items, list)}
    if {"columns", "data"} <= lists.keys() and all(isinstance(row, list) for row in lists["data"]):
        return Table(as_text(lists["columns"]), list(enumerate(map(as_text, lists["data"]), 1)))
    tables = {key: items for key, items in lists.items() if items and isinstance(items[0], list | dict)}
    if are_parts(tables):
        table = _of_list([row for rows in tables.values() for row in rows], source)
        parts = [part for part, rows in tables.items() for _ in rows]
        table.roles["split"] = table.add_column("split", [parts[number - 1] for number, _ in table.rows])
        return table
    if len(lists) == len(value) > 1 and len(tables) < len(lists) and len(set(map(len, lists.values()))) == 1:
        return Table(list(lists), list(enumerate(map(as_text, zip(*lists.values(), strict=True)), 1)))
    if len(tables) == 1:
        return _of_list(next(iter(tables.values())), source)
    if all(isinstance(inner, dict) for inner in value.values()):
        return _of_object_of_objects(value, source)
    raise InputError(
        f"{source.path} is valid JSON, but its keys {listing(list(value))} do not make one table. "
        "Save the documents as one array of objects."
    )


def _is_one_row(value: dict[str, Any], source: Source) -> bool:
    if any(isinstance(inner, str) and plain_name(key) in source.names for key, inner in value.items()):
        return True
    has_rows = any(isinstance(inner, list) and inner and isinstance(inner[0], list | dict) for inner in value.values())
    return not has_rows and (not value or any(isinstance(inner, str) for inner in value.values()))


def _of_list(items: list[Any], source: Source) -> Table:
    if items and all(isinstance(item, str) for item in items):
        return Table(["text"], [(number, as_text([item])) for number, item in enumerate(items, 1)])
    if not items or not all(isinstance(item, list) for item in items):
        return of_objects(list(enumerate(items, 1)), source)
    rows = list(enumerate(map(as_text, items), 1))
    if any(plain_name(cell) in source.names for cell in rows[0][1]):
        return find_table(rows, source)
    return Table(numbered_columns(max(map(len, items))), rows, ["The columns are named 1, 2, …"])


def _of_object_of_objects(value: dict[str, dict[str, Any]], source: Source) -> Table:
    """By column and then by row, as pandas writes by default, or the other way round."""
    inner = list(dict.fromkeys(key for one in value.values() for key in one))

    def likeness_to_header(keys: list[str]) -> tuple[bool, int]:
        return any(plain_name(key) in source.names for key in keys), -len(keys)

    if likeness_to_header(list(value)) < likeness_to_header(inner):
        table, names = of_objects(list(enumerate(value.values(), 1)), source), list(value)
    else:
        rows = [as_text(column.get(name) for column in value.values()) for name in inner]
        table, names = Table(list(value), list(enumerate(rows, 1))), inner
    if "index" not in table.header:
        table.roles["index"] = table.add_column("index", as_text(names))
    return table
