"""Splitting delimited text into rows. Its quotes may enclose cells, or may just be characters of the texts."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from replication.corpora.formats.table import NumberedRows
from replication.errors import WARNING, InputError

_ADVICE = "If quotes are part of the texts, set dataset.quote=none. For single quotes, set dataset.quote=single."
_UNDO = "If they enclose cells, set dataset.quote=double."


def reader(lines: Iterable[str], delimiter: str, quote: str) -> Any:
    """An empty `quote` turns quoting off."""
    quoting: Any = csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE
    return csv.reader(
        lines, delimiter=delimiter, quotechar=quote or None, quoting=quoting, skipinitialspace=True, strict=True
    )


def split_rows(text: str, path: Path, delimiter: str, quote: str | None, notes: list[str]) -> NumberedRows:
    """If `quote` is None, a TSV file may be read without quoting, since many programs write it that way."""
    is_stated, may_be_unquoted = quote is not None, quote is None and delimiter == "\t"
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
    spans = [] if is_stated else list(_spans_of_rows(text, rows, delimiter))
    if sure := [line for line, is_sure in spans if is_sure]:
        if not may_be_unquoted:
            raise InputError(f"{path}, line {sure[0]}: a quote opens here and encloses the rows below it. {_ADVICE}")
        notes.append(f"Quotes were read as text, since the one on line {sure[0]} would enclose several rows. {_UNDO}")
        return _split(text, path, delimiter, "")
    if spans:
        notes.append(f"{WARNING}a quote on line {spans[0][0]} joins lines that look like rows. {_ADVICE}")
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


def _spans_of_rows(text: str, rows: NumberedRows, delimiter: str) -> Iterator[tuple[int, bool]]:
    """The lines on which a quoted cell starts to span lines that look like rows, and whether they certainly are.

    That is certain if there are over two such lines, and in one column all have a number or a value of other rows.
    """
    spanning = [(line, breaks) for line, cells in rows if (breaks := sum(cell.count("\n") for cell in cells))]
    if not spanning or (width := Counter(len(cells) for _, cells in rows).most_common(1)[0][0]) < 2:
        return
    lines, known = text.split("\n"), [_values(rows, j) for j in range(width)]
    for line, breaks in spanning:
        own = [one.split(delimiter) for one in lines[line - 1 : line + breaks] if one.strip()]
        if len(own) < 2 or not all(len(cells) > 1 if delimiter == "\t" else len(cells) == width for cells in own):
            continue
        columns = [[cells[j].strip() for cells in own] for j in range(min(width, *map(len, own)))]
        is_keyed = any(known[j].issuperset(one) or all(map(str.isdecimal, one)) for j, one in enumerate(columns))
        if is_keyed or delimiter == "\t":
            yield line, is_keyed and len(own) > 2


def _values(rows: NumberedRows, column: int) -> set[str]:
    return {cells[column].strip() for _, cells in rows if len(cells) > column} - {""}
