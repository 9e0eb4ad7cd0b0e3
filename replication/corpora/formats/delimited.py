"""Delimited text, such as CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from replication.corpora.formats.cells import is_number
from replication.corpora.formats.header import TITLE_ROWS, UnevenRowError, find_table
from replication.corpora.formats.names import plain_name
from replication.corpora.formats.quoting import reader, split_rows
from replication.corpora.formats.source import Source
from replication.corpora.formats.table import SAMPLE_ROWS, NumberedRows, Table
from replication.corpora.formats.vector_cells import are_vectors
from replication.errors import InputError
from replication.io import files
from replication.wording import counted, some_lines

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
def read_delimited(source: Source, may_be_spaced: bool = False) -> Table:
    """With `may_be_spaced`, spaces separate the cells if no usual delimiter does."""
    delimiter, quote = _stated(source)
    if files.may_have_too_many_rows(source.path):
        _count_rows(source, delimiter, quote)
    text = source.read_text()
    if re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', text):
        raise InputError(f"{source.path} looks like JSON. Read it with dataset.format=jsonl.")
    likeliest, has_names, evenness = likeliest_delimiter(text, source.names)
    is_tsv = files.unpacked_name(source.path).lower().endswith(".tsv")
    first_lines = text[: files.CHUNK].split("\n", 2)[:2]
    has_vector_per_line = text.startswith("[") and are_vectors(first_lines)
    if not has_names and (
        plain_name(first_lines[0]) in source.names or has_vector_per_line or (is_tsv and evenness < 1)
    ):
        likeliest = "\t"  # any commas are those of its texts or vectors
    is_spaced = (may_be_spaced and evenness < 0.5) or (source.keys.text is None and is_spaced_matrix(text))
    if is_spaced and delimiter in (None, " "):
        lines = enumerate(text.split("\n"), 1)
        return find_table([(n, line.split()) for n, line in lines if not line.startswith("#")], source, " ")
    chosen = delimiter or likeliest
    rows = _rows(text, source, chosen, quote)
    if delimiter:
        rows = _with_texts_rejoined(rows, delimiter)
    if source.must_hold_labels:
        _check_width(rows, source)
    if errors := [line for line, cells in rows if not _SPREADSHEET_ERRORS.isdisjoint(cells)]:
        source.notes.append(
            f"An error value such as #N/A was read as text on {counted(len(errors), 'line')}: {some_lines(errors)}."
        )
    try:
        return find_table(rows, source, chosen)
    except UnevenRowError as error:
        advice = (
            f"Put quotes around text that holds {chosen!r}. If the file uses single quotes, set dataset.quote=single."
        )
        raise InputError(f"{error} {advice} {_OTHER_LAYOUTS}") from None


def _check_width(rows: NumberedRows, source: Source) -> None:
    filled = [sum(map(bool, cells)) for _, cells in rows[:SAMPLE_ROWS]]
    first_cells = {plain_name(cell) for _, cells in rows[:1] for cell in cells}
    if filled.count(1) > len(filled) / 2 and first_cells.isdisjoint(source.names):
        raise InputError(
            f"Most rows of {source.path} have one cell, but a text and a label are needed. {_OTHER_LAYOUTS}"
        )


def is_spaced_matrix(text: str) -> bool:
    """Whether it starts with equally long rows of numbers between spaces, as np.savetxt writes by default."""
    start = text[: files.CHUNK]
    lines = start.split("\n", SAMPLE_ROWS)[:-1] or [start]  # the last may be cut off
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    has_one_width = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    return has_one_width and "\t" not in start and all(all(map(is_number, cells)) for cells in rows)


@_longest_cell(files.MAX_BYTES)
def likeliest_delimiter(text: str, names: Collection[str]) -> tuple[str, bool, float]:
    """The delimiter that reveals one of the expected column `names`, or else gives the most rows of equal width.

    Also returns whether it revealed a name, and the share of rows that have the most common width.
    """
    return max(((candidate, *_fit(text, candidate, names)) for candidate in _DELIMITERS), key=lambda fit: fit[1:])


def _stated(source: Source) -> tuple[str | None, str | None]:
    delimiter, quote = source.keys.delimiter, source.keys.quote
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


def _count_rows(source: Source, delimiter: str | None, quote: str | None) -> None:
    """Check the row limit by parsing the file, because a quoted text may span several lines."""
    with files.opened_for_scan(source.path, source.keys.encoding) as lines:
        delimiter = delimiter or likeliest_delimiter(lines.read(_SAMPLE), source.names)[0]
    with _longest_cell(_SAMPLE):  # so that an unclosed quote cannot pull the whole file into memory
        for candidate in ('"' if quote is None else quote, ""):
            with files.opened_for_scan(source.path, source.keys.encoding) as text, suppress(csv.Error):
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
