"""JSON: an object per line, or one array of objects."""

import json
from typing import Any

from replication.corpora.formats.table import Source, Table, as_text
from replication.errors import InputError
from replication.io import files


def read_json_lines(source: Source) -> Table:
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
        files.check_limit(source.path, len(records), files.MAX_ROWS, "rows")
    header = list(dict.fromkeys(key for _, record in records for key in record))
    return Table(header, [(line, as_text(map(record.get, header))) for line, record in records], notes)
