"""One reader per format of documents; each returns a table of text."""

import io
import json
import math
import warnings
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from replication.corpora import files
from replication.corpora.corpus import listing
from replication.corpora.grids import Table, find_table, plain_name, split_delimited
from replication.errors import InputError

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx", "icon\r")


@dataclass
class Source:
    path: Path
    names: Collection[str]  # of columns that a header is likely to have
    encoding: str | None = None
    sheet: str | None = None


def read_delimited(source: Source) -> Table:
    notes: list[str] = []
    text = files.read_text(source.path, source.encoding, notes)
    table = find_table(split_delimited(text, source.path, source.names), source.path, source.names)
    return Table(table.header, table.rows, notes + table.notes)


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


def read_parquet(source: Source) -> Table:
    from pyarrow import parquet

    rows: list[list[str]] = []
    with files.readable_as(source.path, "Parquet"):
        file, size = parquet.ParquetFile(io.BytesIO(files.read_bytes(source.path))), 0
        files.check_limit(source.path, file.metadata.num_rows, files.MAX_ROWS, "rows")
        for batch in file.iter_batches(256):
            size += batch.nbytes
            files.check_limit(source.path, size, files.MAX_BYTES, "bytes once unpacked")
            rows += map(as_text, zip(*(column.to_pylist() for column in batch.columns), strict=True))
    return Table(file.schema_arrow.names, list(enumerate(rows, 1)))


def read_workbook(source: Source) -> Table:
    from openpyxl import load_workbook

    stream = files.read_zip(source.path, "an xlsx workbook")
    with files.readable_as(source.path, "an xlsx workbook"), warnings.catch_warnings(action="ignore"):
        sheets = {}
        for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs store a wrong size
            if source.sheet is None or plain_name(source.sheet) == plain_name(sheet.title):
                sheets[sheet.title] = list(enumerate(map(as_text, sheet.iter_rows(values_only=True)), 1))
    tables = [title for title, rows in sheets.items() if sum(sum(map(bool, cells)) > 1 for _, cells in rows) > 1]
    if len(tables) != 1:
        found = f"the sheets {listing(tables)} each hold a table" if tables else "no such sheet holds a table"
        raise InputError(f"{source.path}: {found}. Choose one with dataset.sheet=.")
    rows = sheets[tables[0]]
    width = max(len(cells) for _, cells in rows)
    return find_table([(line, cells + [""] * (width - len(cells))) for line, cells in rows], source.path, source.names)


def read_arff(source: Source) -> Table:
    import arff

    notes: list[str] = []
    try:
        content = arff.load(io.StringIO(files.read_text(source.path, source.encoding, notes)))
    except (arff.ArffException, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{source.path} is not valid ARFF: {str(error)[:200]}") from error
    if not any(kind == "STRING" for _, kind in content["attributes"]):
        raise InputError(f"{source.path} has no string attribute. Save a numeric matrix as SVMlight or npz.")
    return Table([name for name, _ in content["attributes"]], list(enumerate(map(as_text, content["data"]), 1)), notes)


def read_class_folders(source: Source) -> Table:
    """A subfolder per class, with a file per document at any depth."""
    found = sorted(path.relative_to(source.path) for top in source.path.iterdir() for path in (top, *top.glob("**/*")))
    hidden = [p for p in found if any(part.startswith(".") or part.lower() in _SYSTEM_FILES for part in p.parts)]
    visible = [path for path in sorted(set(found) - set(hidden)) if (source.path / path).is_file()]
    documents = [path for path in visible if len(path.parts) > 1]
    if not documents:
        raise InputError(f"{source.path} has no subfolders with files. Make one per class, or name a file in it.")
    files.check_limit(source.path, len(documents), files.MAX_ROWS, "files")
    files.check_limit(source.path, sum((source.path / p).stat().st_size for p in documents), files.MAX_BYTES, "bytes")
    notes = [f"Skipped {loose} file(s) outside the class folders."] if (loose := len(visible) - len(documents)) else []
    rows, size = [], 0
    for path in documents:
        rows.append([files.read_text(source.path / path, source.encoding, notes).strip(), path.parts[0]])
        size += len(rows[-1][0])
        files.check_limit(source.path, size, files.MAX_BYTES, "bytes once unpacked")
    return Table(["text", "label"], list(enumerate(rows, 1)), notes)


READERS: dict[str, Callable[[Source], Table]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), read_delimited),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json_lines),
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
    ".arff": read_arff,
}


class Nested(str):
    """A list or object in a cell, which can be neither a text nor a label."""


def as_text(values: Iterable[Any]) -> list[str]:
    def convert(value: Any) -> str:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return ""
        if isinstance(value, list | dict):
            return Nested(value)
        text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
        # JSON can spell half of a surrogate pair, which no file can hold.
        return text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n").strip()

    return [convert(value) for value in values]
