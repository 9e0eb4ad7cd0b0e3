"""Excel workbooks."""

import warnings

from replication.corpora.corpus import listing
from replication.corpora.formats.header import find_table
from replication.corpora.formats.table import Source, Table, as_text, plain_name
from replication.errors import InputError
from replication.io import files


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
