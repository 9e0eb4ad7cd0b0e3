"""JSON: an object per line, or one array of objects."""

import json
from typing import Any

import numpy as np

from replication.corpora.formats.table import Source, Table, as_text
from replication.errors import InputError
from replication.io import files

_NO_STRUCTURE = bytes(set(range(256)) - set(b'"{},'))


def read_json_lines(source: Source) -> Table:
    separators = sum(chunk.count(b"{") + chunk.count(b",") for chunk in files.chunks(source.path))
    if files.may_have_too_many_rows(source.path) or separators > files.MAX_ROWS:
        _count_objects(source)
    notes: list[str] = []
    text = files.read_text(source.path, source.encoding, notes)
    pieces = [text] if text.lstrip().startswith("[") else text.split("\n")
    records: list[tuple[int, dict[str, Any]]] = []
    for line, piece in enumerate(pieces, 1):
        try:
            value = json.loads(piece) if piece.strip() else []
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source.path}, line {line}: not JSON ({error}). Write one object per line.") from error
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise InputError(f'{source.path}, line {line}: expected an object such as {{"text": …, "label": …}}.')
            records.append((line if len(pieces) > 1 else len(records) + 1, record))
    header = list(dict.fromkeys(key for _, record in records for key in record))
    return Table(header, [(line, as_text(map(record.get, header))) for line, record in records], notes)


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
