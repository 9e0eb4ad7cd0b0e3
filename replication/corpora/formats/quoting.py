"""Splitting delimited text into rows, whose quotes may be a writer's or only part of the texts."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from replication.corpora.formats.table import NumberedRows
from replication.errors import InputError

_ADVICE = "If quotes are only part of the texts, set dataset.quote=none; if cells are in 'these', dataset.quote=single."


def reader(lines: Iterable[str], delimiter: str, quote: str) -> Any:
    """An empty `quote` is none."""
    quoting: Any = csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE
    return csv.reader(
        lines, delimiter=delimiter, quotechar=quote or None, quoting=quoting, skipinitialspace=True, strict=True
    )


def split_rows(text: str, path: Path, delimiter: str, quote: str | None) -> NumberedRows:
    """Without a stated `quote`, a TSV file may have none, since many programs write it so."""
    may_be_unquoted = quote is None and delimiter == "\t"
    quote = '"' if quote is None else quote
    try:
        rows = _split(text, path, delimiter, quote)
    except InputError:
        # R and Spark put a backslash before a quote inside quotes. R quotes the header too.
        if quote and f"\\{quote}" in text and (text.startswith(quote) or not may_be_unquoted):
            try:
                return _split(text.replace(f"\\{quote}", 2 * quote), path, delimiter, quote)
            except InputError:
                pass
        if not may_be_unquoted:
            raise
        return _split(text, path, delimiter, "")
    if quote and (line := _line_that_swallows_rows(text, rows, delimiter)):
        if not may_be_unquoted:
            raise InputError(f"{path}, line {line}: a quote opens here and swallows the rows below it. {_ADVICE}")
        return _split(text, path, delimiter, "")
    return rows


def _split(text: str, path: Path, delimiter: str, quote: str) -> NumberedRows:
    parsed = reader(io.StringIO(text), delimiter, quote)
    rows, line = [], 1
    try:
        for cells in parsed:
            if any(cells):
                rows.append((line, cells))
            line = parsed.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quote is left open or is followed by text ({error}). "
            f"Inside quotes, write {quote} as {2 * quote}. {_ADVICE}"
        ) from error
    return rows


def _line_that_swallows_rows(text: str, rows: NumberedRows, delimiter: str) -> int | None:
    """Where a quoted cell spans lines that are each a whole row, with a label that other rows have."""
    spanning = [(line, breaks) for line, cells in rows if (breaks := sum(cell.count("\n") for cell in cells))]
    if not spanning:
        return None
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    lines, known = text.split("\n"), None
    for line, breaks in spanning:
        own = [one.split(delimiter) for one in lines[line - 1 : line + breaks] if one.strip()]
        if width > 1 and len(own) > 1 and all(len(cells) == width for cells in own):
            known = known or [_values(rows, j) for j in range(width)]
            if any(all(cells[j].strip() in known[j] for cells in own) for j in range(width)):
                return line
    return None


def _values(rows: NumberedRows, column: int) -> set[str]:
    return {cells[column].strip() for _, cells in rows if len(cells) > column} - {""}
