"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from replication.corpora.corpus import listing
from replication.corpora.formats.header import find_table
from replication.corpora.formats.table import Source, Table, as_text, plain_name
from replication.errors import InputError
from replication.io import files


def read_workbook(source: Source) -> Table:
    from openpyxl import load_workbook

    with files.opened_zip(source.path, "an xlsx workbook") as stream, warnings.catch_warnings(action="ignore"):
        _count_rows(stream, source.path)
        sheets = {}
        for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs store a wrong size
            if source.sheet is None or plain_name(source.sheet) == plain_name(sheet.title):
                sheets[sheet.title] = list(_filled_rows(sheet, source.path))
    tables = [title for title, rows in sheets.items() if sum(sum(map(bool, cells)) > 1 for _, cells in rows) > 1]
    if len(tables) != 1:
        found = f"the sheets {listing(tables)} each hold a table" if tables else "no such sheet holds a table"
        raise InputError(f"{source.path}: {found}. Choose one with dataset.sheet=.")
    rows = sheets[tables[0]]
    width = max(len(cells) for _, cells in rows)
    return find_table([(line, cells + [""] * (width - len(cells))) for line, cells in rows], source.path, source.names)


def _count_rows(stream: IO[bytes], path: Path) -> None:
    """By their closing tags, since parsing millions of rows takes minutes."""
    with zipfile.ZipFile(stream) as archive:
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            with archive.open(name) as sheet:
                rows = sum(
                    chunk.count(b"/row>") + chunk.count(b":row>")
                    for chunk in iter(partial(sheet.read, files.CHUNK), b"")
                )
            files.check_limit(path, rows - 1, files.MAX_ROWS, "rows")


def _filled_rows(sheet: Any, path: Path) -> Iterator[tuple[int, list[str]]]:
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        files.check_limit(path, line - 1, files.MAX_ROWS, "rows")
        if values:
            yield line, as_text(values)
