"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from replication.corpora.corpus import listing
from replication.corpora.formats.header import find_table
from replication.corpora.formats.spills import gather_spilled_cells
from replication.corpora.formats.table import Source, Table, as_text, plain_name
from replication.errors import InputError
from replication.io import files

_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-Fa-f])_")  # Excel spells a carriage return _x000D_


def read_workbook(source: Source) -> Table:
    from openpyxl import load_workbook

    with files.opened_zip(source.path, "an xlsx workbook") as stream, warnings.catch_warnings(action="ignore"):
        _count_rows(stream, source.path)
        book, sheets = load_workbook(stream, read_only=True, data_only=True), {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs store a wrong size
            if source.sheet is None or plain_name(source.sheet) == plain_name(sheet.title):
                sheets[sheet.title] = list(_filled_rows(sheet, source.path))
    if source.sheet is not None and not sheets:
        raise InputError(f"dataset.sheet={source.sheet} is not among the sheets {listing(book.sheetnames)}.")
    tables = [title for title, rows in sheets.items() if sum(sum(map(bool, cells)) > 1 for _, cells in rows) > 1]
    if not (tables := tables or [title for title, rows in sheets.items() if len(rows) > 1]):
        raise InputError(f"{source.path} has no rows of data. It needs a header and a row for each document.")
    if len(tables) > 1:
        raise InputError(f"{source.path}: the sheets {listing(tables)} each hold a table. Choose with dataset.sheet=.")
    rows = sheets[tables[0]]
    width = max(len(cells) for _, cells in rows)
    table = find_table([(line, cells + [""] * (width - len(cells))) for line, cells in rows], source)
    gather_spilled_cells(table, ",")
    return table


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
    for line, cells in enumerate(sheet.iter_rows(), 1):
        files.check_limit(path, line - 1, files.MAX_ROWS, "rows")
        if any(values := as_text(map(_value, cells))):
            yield line, values


def _value(cell: Any) -> Any:
    if cell.data_type == "e":  # a formula's error, such as #N/A
        return None
    if isinstance(cell.value, str):
        return _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), cell.value)
    return cell.value
