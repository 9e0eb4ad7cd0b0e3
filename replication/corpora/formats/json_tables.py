"""JSON: an object per line, or one value that holds a table (pandas' orients, a wrapped list, a list per split)."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from replication.corpora.corpus import listing
from replication.corpora.formats.cells import as_text
from replication.corpora.formats.names import plain_name
from replication.corpora.formats.nesting import flattened
from replication.corpora.formats.source import Source
from replication.corpora.formats.splits import are_parts
from replication.corpora.formats.table import Column, Table, table_of_rows
from replication.corpora.formats.vector_cells import are_vectors
from replication.errors import InputError
from replication.io import files

_NO_STRUCTURE = bytes(set(range(256)) - set(b'"{},'))
_FILLED = re.compile(r"\S")


def read_json(source: Source) -> Table:
    values, rows = json_values(source)
    if len(values) == 1:
        table = _table_of_value(values[0][1], source)
    elif are_vectors(value for _, value in values):
        table = Table([Column("vector", [value for _, value in values])], [line for line, _ in values])
    else:
        objects = [(line, one) for line, value in values for one in (value if isinstance(value, list) else [value])]
        table = _table_of_objects(objects, source)
    return flattened(table, source, rows)


def json_values(source: Source) -> tuple[list[tuple[int, Any]], str]:
    """Each value with its line. Of a single object, the part that dataset.rows leads to, and the rest of that path."""
    separators = sum(chunk.count(b"{") + chunk.count(b",") for chunk in files.chunks(source.path))
    if files.may_have_too_many_rows(source.path) or separators > files.MAX_ROWS:
        _count_objects(source)
    values = list(_values(source.read_text(), source))
    steps = str(source.keys.rows or "").split(".")
    while len(values) == 1 and steps and isinstance(values[0][1], dict) and steps[0] in values[0][1]:
        values = [(1, values[0][1][steps.pop(0)])]
    return values, ".".join(steps)


def _values(text: str, source: Source) -> Iterator[tuple[int, Any]]:
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while found := _FILLED.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            reason = f"{error.msg}, on line {error.lineno}" if isinstance(error, json.JSONDecodeError) else error
            raise InputError(f"{source.path}, line {line}: not JSON ({reason}). Write one object per line.") from error
        yield line, value


def _count_objects(source: Source) -> None:
    """Check the row limit by counting outermost braces. An array may be one line, and too large to parse."""
    objects = depth = quotes = commas = 0
    with files.opened_for_scan(source.path, source.keys.encoding) as text:
        while chunk := text.read(files.CHUNK):
            chunk = chunk.replace("\\\\", "")
            if chunk.endswith("\\"):
                text.read(1)  # the character that it escapes
            marks = np.frombuffer(chunk.replace('\\"', "").encode().translate(None, _NO_STRUCTURE), np.uint8)
            is_quote = marks == ord('"')
            marks = marks[~is_quote & ((quotes + np.cumsum(is_quote)) % 2 == 0)]
            steps = (marks == ord("{")).astype(np.int64) - (marks == ord("}"))
            starts = np.flatnonzero((steps == 1) & (depth + np.cumsum(steps) == 1))
            # A table stored by column, or as arrays, has few objects. Its commas are counted instead.
            if len(starts):
                commas, marks = 0, marks[starts[-1] :]
            objects, commas = objects + len(starts), commas + int(np.count_nonzero(marks == ord(",")))
            depth, quotes = depth + steps.sum(), quotes + is_quote.sum()
            files.check_limit(source.path, objects, files.MAX_ROWS, "rows")
            files.check_limit(source.path, commas, files.MAX_ROWS, "rows, or values in one JSON object or array")


def _table_of_objects(objects: list[tuple[int, Any]], source: Source) -> Table:
    for line, item in objects:
        if not isinstance(item, dict):
            raise InputError(f'{source.path}, line {line}: expected an object such as {{"text": …, "label": …}}.')
    keys = dict.fromkeys(key for _, item in objects for key in item)
    return Table([Column(key, [item.get(key) for _, item in objects]) for key in keys], [line for line, _ in objects])


def _table_of_list(items: list[Any], source: Source) -> Table:
    if items and not any(isinstance(item, list | dict) for item in items):
        return Table([Column("text", items)])
    if not items or not all(isinstance(item, list) for item in items):
        return _table_of_objects(list(enumerate(items, 1)), source)
    rows = list(enumerate(items, 1))
    first, names = items[0], source.names
    is_named = any(isinstance(cell, str) and plain_name(cell) in names for cell in first)
    if is_named and not any(other[j : j + 1] == [cell] for other in items[1:] for j, cell in enumerate(first)):
        return table_of_rows(as_text(first), rows[1:])
    return table_of_rows(None, rows)


def _table_of_value(value: Any, source: Source) -> Table:
    if isinstance(value, list):
        return _table_of_list(value, source)
    if not isinstance(value, dict):
        return _table_of_objects([(1, value)], source)
    names = source.names
    named = [inner for key, inner in value.items() if plain_name(key) in names]
    types = set(map(type, value.values()))
    # Where labels are needed, the same shapes are one row, or the columns of a table.
    if not named and (not source.needs_labels or source.keys.vectors or source.like.vectors):
        if types == {str} and len(value) > 1:
            return Table([Column("id", list(value)), Column("text", list(value.values()))])
        if types <= {list, type(None)} and are_vectors(value.values()) and len(value) > 1:
            return Table([Column("id", list(value)), Column("vector", list(value.values()))])
    objects = [inner for inner in value.values() if isinstance(inner, dict)]
    if not named and objects[1:] and objects[0].keys().isdisjoint(objects[1]):
        raise _several_tables(value, source)
    if types == {dict}:
        return _table_of_nested_objects(value, source)
    lists = {key: items for key, items in value.items() if isinstance(items, list) and items}
    has_rows = any(isinstance(items[0], list | dict) for items in lists.values())
    if not lists or any(isinstance(inner, str) for inner in named) or (str in types and not has_rows):
        return _table_of_objects([(1, value)], source)
    return _table_of_lists(lists, value, source)


def _table_of_lists(lists: dict[str, list[Any]], value: dict[str, Any], source: Source) -> Table:
    of_rows = {key: items for key, items in lists.items() if isinstance(items[0], list | dict)}
    if {"columns", "data"} <= lists.keys() and all(isinstance(row, list) for row in lists["data"]):
        table = table_of_rows(as_text(lists["columns"]), list(enumerate(lists["data"], 1)))
        table.columns += [Column("index", lists["index"], is_index=True)] if "index" in lists else []
        return table
    if are_parts(of_rows):
        table = _table_of_list([row for rows in of_rows.values() for row in rows], source)
        parts = [part for part, rows in of_rows.items() for _ in rows]
        table.columns.append(Column("split", [parts[line - 1] for line in table.lines or ()], role="split"))
        return table
    lengths = set(map(len, (of_rows or lists).values()))
    if len(lengths) > 1:
        raise _several_tables(value, source)
    columns = {key: items for key, items in lists.items() if len(items) in lengths}
    if others := [key for key in value if key not in columns and value[key]]:
        source.notes.append(f"Not used, since they are not lists of {min(lengths):,} items: {listing(others)}.")
    if len(columns) == 1 and of_rows and plain_name(*columns) not in source.names:
        return _table_of_list(next(iter(columns.values())), source)
    return Table([Column(key, items) for key, items in columns.items()])


def _table_of_nested_objects(value: dict[str, dict[str, Any]], source: Source) -> Table:
    """The outer keys are the columns, as pandas writes by default, or else the rows."""
    inner = list(dict.fromkeys(key for item in value.values() for key in item))
    names = source.names

    def likeness_to_header(keys: list[str]) -> tuple[bool, bool, int]:
        return any(plain_name(key) in names for key in keys), not all(map(str.isdecimal, keys)), -len(keys)

    if likeness_to_header(list(value)) < likeness_to_header(inner):
        table = _table_of_objects(list(enumerate(value.values(), 1)), source)
        row_names = list(value)
    else:
        table = Table([Column(name, [items.get(key) for key in inner]) for name, items in value.items()])
        row_names = inner
    if "index" not in [column.name for column in table.columns]:
        table.columns.append(Column("index", row_names, is_index=True))
    return table


def _several_tables(value: dict[str, Any], source: Source) -> InputError:
    return InputError(
        f"The keys {listing(list(value))} of {source.path} do not make one table. Choose one with dataset.rows=KEY. "
        "If it is a whole collection for search, also give the file as dataset.queries= and dataset.judgements=, with "
        "dataset.query_rows=KEY and dataset.judgement_rows=KEY."
    )
