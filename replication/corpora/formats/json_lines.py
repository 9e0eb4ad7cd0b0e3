"""JSON: an object per line, or one value that holds a table."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from replication.corpora.formats.json_shapes import of_objects, of_value
from replication.corpora.formats.table import Source, Table
from replication.errors import InputError
from replication.io import files

_NO_STRUCTURE = bytes(set(range(256)) - set(b'"{},'))
_FILLED = re.compile(r"\S")


def read_json(source: Source) -> Table:
    separators = sum(chunk.count(b"{") + chunk.count(b",") for chunk in files.chunks(source.path))
    if files.may_have_too_many_rows(source.path) or separators > files.MAX_ROWS:
        _count_objects(source)
    notes: list[str] = []
    values = list(_values(files.read_text(source.path, source.encoding, notes), source))
    if len(values) == 1:
        table = of_value(values[0][1], source)
    else:
        objects = [(line, one) for line, value in values for one in (value if isinstance(value, list) else [value])]
        table = of_objects(objects, source)
    table.notes[:0] = notes
    return table


def _values(text: str, source: Source) -> Iterator[tuple[int, Any]]:
    """Each with the line on which it starts."""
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
    """The outermost ones, by their braces. An array has no lines to count, and parsing it would hold it whole."""
    objects = depth = quotes = commas = 0
    with files.skimmed(source.path, source.encoding) as text:
        while chunk := text.read(files.CHUNK):
            chunk = chunk.replace("\\\\", "")
            if chunk.endswith("\\"):
                text.read(1)  # the character that it escapes
            marks = np.frombuffer(chunk.replace('\\"', "").encode().translate(None, _NO_STRUCTURE), np.uint8)
            is_quote = marks == ord('"')
            marks = marks[~is_quote & ((quotes + np.cumsum(is_quote)) % 2 == 0)]
            steps = (marks == ord("{")).astype(np.int64) - (marks == ord("}"))
            starts = np.flatnonzero((steps == 1) & (depth + np.cumsum(steps) == 1))
            # A table by columns, or of arrays, shows as a great many commas without a new object.
            if len(starts):
                commas, marks = 0, marks[starts[-1] :]
            objects, commas = objects + len(starts), commas + int(np.count_nonzero(marks == ord(",")))
            depth, quotes = depth + steps.sum(), quotes + is_quote.sum()
            files.check_limit(source.path, max(objects, commas), files.MAX_ROWS, "rows")
