"""JSON: an object per line, or one value that holds a table (pandas' orients, a wrapped list, a list per split)."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from replication.corpora.corpus import listing
from replication.corpora.formats.header import find_table, numbered_columns
from replication.corpora.formats.splits import are_parts
from replication.corpora.formats.table import Source, Table, as_text, plain_name
from replication.corpora.formats.vector_cells import are_vectors
from replication.errors import InputError
from replication.io import files

_NO_STRUCTURE = bytes(set(range(256)) - set(b'"{},'))
_FILLED = re.compile(r"\S")


def read_json(source: Source) -> Table:
    separators = sum(chunk.count(b"{") + chunk.count(b",") for chunk in files.chunks(source.path))
    if files.may_have_too_many_rows(source.path) or separators > files.MAX_ROWS:
        _count_objects(source)
    values = list(_values(source.read_text(), source))
    if len(values) == 1:
        return _table_of_value(values[0][1], source)
    if all(isinstance(value, list) for _, value in values) and are_vectors(value for _, value in values):
        return Table(["vector"], [(line, as_text([value])) for line, value in values])
    objects = [(line, one) for line, value in values for one in (value if isinstance(value, list) else [value])]
    return _table_of_objects(objects, source)


def _values(text: str, source: Source) -> Iterator[tuple[int, Any]]:
    """Each top-level JSON value, with the line on which it starts."""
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
    with files.opened_for_scan(source.path, source.encoding) as text:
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
    for line, one in objects:
        if not isinstance(one, dict):
            raise InputError(f'{source.path}, line {line}: expected an object such as {{"text": …, "label": …}}.')
    header = list(dict.fromkeys(key for _, one in objects for key in one))
    return Table(header, [(line, as_text(map(one.get, header))) for line, one in objects])


def _table_of_value(value: Any, source: Source) -> Table:
    if isinstance(value, list):
        return _table_of_list(value, source)
    if isinstance(value, dict) and _are_texts_by_id(value, source):
        return Table(["id", "text"], list(enumerate(map(as_text, value.items()), 1)))
    if not isinstance(value, dict) or _is_one_row(value, source):
        return _table_of_objects([(1, value)], source)
    lists = {key: items for key, items in value.items() if isinstance(items, list)}
    if {"columns", "data"} <= lists.keys() and all(isinstance(row, list) for row in lists["data"]):
        return Table(as_text(lists["columns"]), list(enumerate(map(as_text, lists["data"]), 1)))
    tables = {key: items for key, items in lists.items() if items and isinstance(items[0], list | dict)}
    if are_parts(tables):
        table = _table_of_list([row for rows in tables.values() for row in rows], source)
        parts = [part for part, rows in tables.items() for _ in rows]
        table.roles["split"] = table.add_column("split", [parts[number - 1] for number, _ in table.rows])
        return table
    if _are_vectors_by_id(value, source):
        source.notes.append("Each key is read as a document's id, and its list as the document's vector.")
        return Table(["id", "vector"], list(enumerate(map(as_text, value.items()), 1)))
    if len(lists) == len(value) > 1 and len(tables) < len(lists) and len(set(map(len, lists.values()))) == 1:
        return Table(list(lists), list(enumerate(map(as_text, zip(*lists.values(), strict=True)), 1)))
    if len(tables) == 1:
        return _table_of_list(next(iter(tables.values())), source)
    if all(isinstance(inner, dict) for inner in value.values()):
        return _table_of_nested_objects(value, source)
    raise InputError(
        f"{source.path} is valid JSON, but its keys {listing(list(value))} do not make one table. "
        "Save the documents as one array of objects."
    )


def _are_texts_by_id(value: dict[str, Any], source: Source) -> bool:
    """As BEIR keeps its queries in memory. If labels are needed, such an object is one row instead."""
    are_texts = len(value) > 1 and all(isinstance(inner, str) for inner in value.values())
    return are_texts and not source.needs_labels and not any(plain_name(key) in source.names for key in value)


def _are_vectors_by_id(value: dict[str, Any], source: Source) -> bool:
    """If labels are needed, lists of numbers are the columns of a table instead."""
    if (source.needs_labels and source.vector_column is None) or any(plain_name(key) in source.names for key in value):
        return False
    return all(isinstance(inner, list | None) for inner in value.values()) and are_vectors(value.values())


def _is_one_row(value: dict[str, Any], source: Source) -> bool:
    if any(isinstance(inner, str) and plain_name(key) in source.names for key, inner in value.items()):
        return True
    has_rows = any(isinstance(inner, list) and inner and isinstance(inner[0], list | dict) for inner in value.values())
    return not has_rows and (not value or any(isinstance(inner, str) for inner in value.values()))


def _table_of_list(items: list[Any], source: Source) -> Table:
    if items and all(isinstance(item, str) for item in items):
        return Table(["text"], [(number, as_text([item])) for number, item in enumerate(items, 1)])
    if not items or not all(isinstance(item, list) for item in items):
        return _table_of_objects(list(enumerate(items, 1)), source)
    rows = list(enumerate(map(as_text, items), 1))
    if any(plain_name(cell) in source.names for cell in rows[0][1]):
        return find_table(rows, source)
    source.notes.append("The columns are named 1, 2, …")
    return Table(numbered_columns(max(map(len, items))), rows)


def _table_of_nested_objects(value: dict[str, dict[str, Any]], source: Source) -> Table:
    """The outer keys are the columns, as pandas writes by default, or else the rows."""
    inner = list(dict.fromkeys(key for one in value.values() for key in one))

    def likeness_to_header(keys: list[str]) -> tuple[bool, int]:
        return any(plain_name(key) in source.names for key in keys), -len(keys)

    if likeness_to_header(list(value)) < likeness_to_header(inner):
        table, names = _table_of_objects(list(enumerate(value.values(), 1)), source), list(value)
    else:
        rows = [as_text(column.get(name) for column in value.values()) for name in inner]
        table, names = Table(list(value), list(enumerate(rows, 1))), inner
    if "index" not in table.header:
        table.roles["index"] = table.add_column("index", as_text(names))
    return table
