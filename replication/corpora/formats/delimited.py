"""Delimited text, such as CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from replication.corpora.formats.header import (
    SAMPLE_ROWS,
    TITLE_ROWS,
    UnevenRowError,
    find_table,
    gather_spilled_cells,
    numbers_in,
)
from replication.corpora.formats.quoting import reader, split_rows
from replication.corpora.formats.table import NumberedRows, Source, Table, plain_name, some_lines
from replication.errors import InputError
from replication.io import files
from replication.wording import counted

_DELIMITERS = "\t,;|"
_SAMPLE = 2**25  # the delimiter is chosen from this many characters
_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_NAMED_QUOTES = {"none": "", "null": "", "false": "", "single": "'", "double": '"'}
_SPREADSHEET_ERRORS = {"#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!"}
_OTHER_LAYOUTS = (
    "If something else separates the columns, name it, as in dataset.delimiter=@. dataset.delimiter=space splits each "
    "line at its first space. If each line is a document, give the labels with dataset.labels=FILE."
)


@contextmanager
def _longest_cell(characters: int) -> Iterator[None]:
    """The csv module has one limit for the whole process, so the caller's is put back."""
    before = csv.field_size_limit(characters)
    try:
        yield
    finally:
        csv.field_size_limit(before)


@_longest_cell(files.MAX_BYTES)
def read_delimited(source: Source) -> Table:
    delimiter, quote = _stated(source)
    if files.may_have_too_many_rows(source.path):
        _count_rows(source, delimiter, quote)
    text = source.read_text()
    if re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', text):
        raise InputError(f"{source.path} looks like JSON. Read it with dataset.format=jsonl.")
    if delimiter in (None, " ") and source.text is None and is_spaced_matrix(text):
        lines = enumerate(text.split("\n"), 1)
        table = find_table([(n, line.split()) for n, line in lines if not line.startswith("#")], source)
        source.notes.append("The lines hold only numbers. To read each as a text, set dataset.format=lines.")
        return table
    chosen = delimiter or likeliest_delimiter(text, source.names)[0]
    rows = _rows(text, source, chosen, quote)
    if delimiter:
        rows = _with_texts_rejoined(rows, delimiter)
    try:
        table = find_table(rows, source)
    except UnevenRowError as error:
        advice = (
            f"Put quotes around text that holds {chosen!r}. If the file uses single quotes, set dataset.quote=single."
        )
        raise InputError(f"{error} {advice} {_OTHER_LAYOUTS}") from None
    filled = [sum(map(bool, cells)) for _, cells in table.rows[:SAMPLE_ROWS]]
    if (
        source.must_hold_labels
        and filled
        and filled.count(1) > len(filled) / 2
        and not _has_known_header(table, source)
    ):
        raise InputError(
            f"Most rows of {source.path} have one cell, but a text and a label are needed. {_OTHER_LAYOUTS}"
        )
    gather_spilled_cells(table, chosen, source.notes)
    if errors := [line for line, cells in table.rows if not _SPREADSHEET_ERRORS.isdisjoint(cells)]:
        source.notes.append(
            f"An error value such as #N/A was read as text on {counted(len(errors), 'line')}: {some_lines(errors)}."
        )
    return table


def is_spaced_matrix(text: str) -> bool:
    """Whether it starts with equally long rows of numbers between spaces, as np.savetxt writes by default."""
    start = text[: files.CHUNK]
    lines = start.split("\n", SAMPLE_ROWS)[:-1] or [start]  # the last may be cut off
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    has_one_width = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    return has_one_width and "\t" not in start and all(numbers_in(cells) == cells for cells in rows)


@_longest_cell(files.MAX_BYTES)
def likeliest_delimiter(text: str, names: Collection[str]) -> tuple[str, bool, float]:
    """The delimiter that reveals one of the expected column `names`, or else gives the most rows of equal width.

    Also returns whether it revealed a name, and the share of rows that have the most common width.
    """
    return max(((candidate, *_fit(text, candidate, names)) for candidate in _DELIMITERS), key=lambda fit: fit[1:])


def _stated(source: Source) -> tuple[str | None, str | None]:
    delimiter, quote = source.delimiter, source.quote
    if delimiter is not None:
        delimiter = _NAMED_DELIMITERS.get(str(delimiter).lower(), str(delimiter))
        if not delimiter or re.search("[\r\n]", delimiter):
            raise InputError("dataset.delimiter must be the characters between two cells, or tab, space or comma.")
    if quote is not None:
        quote = _NAMED_QUOTES.get(str(quote).lower(), str(quote))
        if len(quote) > 1 or quote.isspace():
            raise InputError(f"dataset.quote must be one character, or single, double or none; got {quote!r}.")
    if delimiter == (quote or '"') or (quote and quote in _DELIMITERS and not delimiter):
        raise InputError("dataset.quote must differ from the delimiter.")
    return delimiter, quote


def _rows(text: str, source: Source, delimiter: str, quote: str | None) -> NumberedRows:
    is_label_then_text = delimiter == " " and not quote and not text.lstrip().startswith('"')
    if len(delimiter) == 1 and not is_label_then_text:
        is_customary = delimiter in _DELIMITERS + " "  # files with other delimiters rarely use quotes
        return split_rows(text, source.path, delimiter, quote if is_customary else quote or "", source.notes)
    if quote:
        raise InputError("dataset.quote applies only to a delimiter of one character.")
    lines = enumerate(text.split("\n"), 1)
    return [(n, line.split(None, 1) if is_label_then_text else line.split(delimiter)) for n, line in lines if line]


def _with_texts_rejoined(rows: NumberedRows, delimiter: str) -> NumberedRows:
    """In a file of two columns, rejoin a text that holds the delimiter. A known label at one end shows how."""
    pairs = [cells for _, cells in rows if len(cells) == 2]
    if len(pairs) <= len(rows) / 2:
        return rows
    firsts, lasts = ({cell.strip() for cell in column} for column in zip(*pairs, strict=True))
    rejoined = []
    for line, cells in rows:
        if len(cells) > 2 and len(firsts) < len(lasts) and cells[0].strip() in firsts:
            cells = [cells[0], delimiter.join(cells[1:])]
        elif len(cells) > 2 and len(lasts) < len(firsts) and cells[-1].strip() in lasts:
            cells = [delimiter.join(cells[:-1]), cells[-1]]
        rejoined.append((line, cells))
    return rejoined


def _has_known_header(table: Table, source: Source) -> bool:
    return any(plain_name(heading) in source.names for heading in table.header)


def _count_rows(source: Source, delimiter: str | None, quote: str | None) -> None:
    """Check the row limit by parsing the file, because a quoted text may span several lines."""
    with files.opened_for_scan(source.path, source.encoding) as lines:
        delimiter = delimiter or likeliest_delimiter(lines.read(_SAMPLE), source.names)[0]
    with _longest_cell(_SAMPLE):  # so that an unclosed quote cannot pull the whole file into memory
        for candidate in ('"' if quote is None else quote, ""):
            with files.opened_for_scan(source.path, source.encoding) as text, suppress(csv.Error):
                rows = filter(any, reader(files.nonempty_lines(text), delimiter[0], candidate))
                return files.check_rows(source.path, islice(rows, 1, None))


def _fit(text: str, delimiter: str, names: Collection[str]) -> tuple[bool, float]:
    parsed = csv.reader(io.StringIO(text[:_SAMPLE]), delimiter=delimiter, skipinitialspace=True)
    rows = list(islice(filter(None, parsed), SAMPLE_ROWS))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return False, 0.0
    named = any(plain_name(cell) in names for cells in rows[:TITLE_ROWS] if len(cells) > 1 for cell in cells)
    even = widths.most_common(1)[0][1] / len(rows)
    return named and (even > 0.5 or (len(rows[0]) > 1 and plain_name(rows[0][0]) in names)), even
