"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from replication.corpora.corpus import listing
from replication.corpora.formats.cells import as_text
from replication.corpora.formats.header import find_table
from replication.corpora.formats.names import plain_name
from replication.corpora.formats.source import Source
from replication.corpora.formats.table import Table
from replication.errors import WARNING, InputError
from replication.io import files
from replication.wording import counted

_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-Fa-f])_")  # Excel spells a carriage return _x000D_


def read_workbook(source: Source) -> Table:
    from openpyxl import load_workbook

    with files.opened_zip(source.path, "an xlsx workbook") as stream, warnings.catch_warnings(action="ignore"):
        has_formulas, asks_to_calculate = _scan(stream, source.path)
        book, sheets, uncalculated = load_workbook(stream, read_only=True, data_only=True), {}, {}
        formulas = load_workbook(stream, read_only=True) if has_formulas else None
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs store a wrong size
            if source.keys.sheet is None or plain_name(source.keys.sheet) == plain_name(sheet.title):
                results = _formula_results(sheet, formulas[sheet.title]) if formulas else {}
                # openpyxl stores no result. XlsxWriter stores 0 for every formula, and asks for a calculation.
                are_fake = asks_to_calculate and set(results.values()) == {0}
                uncalculated[sheet.title] = {at for at, value in results.items() if value is None or are_fake}
                sheets[sheet.title] = list(_filled_rows(sheet, source.path, uncalculated[sheet.title]))
    if source.keys.sheet is not None and not sheets:
        raise InputError(f"dataset.sheet={source.keys.sheet} is not among the sheets {listing(book.sheetnames)}.")
    tables = [title for title, rows in sheets.items() if sum(sum(map(bool, cells)) > 1 for _, cells in rows) > 1]
    tables = tables or [title for title, rows in sheets.items() if len(rows) > 1]
    if cells_lost := [cell for title in tables or sheets for cell in sorted(uncalculated[title])]:
        source.caveat = (
            f"the workbook has {counted(len(cells_lost), 'formula')} without a stored value, the first in row "
            f"{cells_lost[0][0]}. Such cells read as empty. Open the file in a spreadsheet program and save it again."
        )
    if not tables:
        raise InputError(f"{source.path} has no rows of data. It needs a header and a row for each document.")
    if len(tables) > 1:
        raise InputError(f"{source.path}: the sheets {listing(tables)} each hold a table. Choose with dataset.sheet=.")
    rows = sheets[tables[0]]
    width = max(len(cells) for _, cells in rows)
    if cells_lost:
        source.notes.append(WARNING + source.caveat)
    return find_table([(line, cells + [""] * (width - len(cells))) for line, cells in rows], source, ",")


def _scan(stream: IO[bytes], path: Path) -> tuple[bool, bool]:
    """Check the row limit by counting tags, since parsing millions of rows takes minutes.

    Returns whether there are formulas, and whether the workbook asks to be calculated when it is opened.
    """
    has_formulas = False
    with zipfile.ZipFile(stream) as archive:
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            rows = 0
            with archive.open(name) as sheet:
                for chunk in iter(partial(sheet.read, files.CHUNK), b""):
                    rows += chunk.count(b"/row>") + chunk.count(b":row>")
                    has_formulas = has_formulas or b"</f>" in chunk or b":f>" in chunk
            files.check_limit(path, rows - 1, files.MAX_ROWS, "rows")
        books = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
        return has_formulas, any(b'fullCalcOnLoad="1"' in book for book in books)


def _formula_results(sheet: Any, with_formulas: Any) -> dict[tuple[int, int], Any]:
    """The stored result of each formula, by its line and column."""
    with_formulas.reset_dimensions()
    return {
        (line, column): "" if cell.data_type == "str" else cell.value  # a result of "" is stored without a value too
        for line, rows in enumerate(zip(sheet.iter_rows(), with_formulas.iter_rows(), strict=True), 1)
        for column, (cell, formula) in enumerate(zip(*rows, strict=True))
        if formula.data_type == "f"
    }


def _filled_rows(sheet: Any, path: Path, skipped: set[tuple[int, int]]) -> Iterator[tuple[int, list[str]]]:
    for line, cells in enumerate(sheet.iter_rows(), 1):
        files.check_limit(path, line - 1, files.MAX_ROWS, "rows")
        if any(values := as_text(None if (line, j) in skipped else _value(cell) for j, cell in enumerate(cells))):
            yield line, values


def _value(cell: Any) -> Any:
    if cell.data_type == "e":  # a formula's error, such as #N/A
        return None
    if isinstance(cell.value, str):
        return _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), cell.value)
    return cell.value
