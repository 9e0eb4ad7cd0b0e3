"""Relevance judgements: TREC's qrels, or a table of query, document and grade."""

import csv
import json
from contextlib import suppress
from pathlib import Path

from replication.corpora.corpus import listing
from replication.corpora.formats import readers
from replication.corpora.formats.header import TITLE_ROWS
from replication.corpora.formats.labels import normalised
from replication.corpora.formats.table import NumberedRows, Source, as_number, is_number, plain_name
from replication.errors import InputError
from replication.io import files
from replication.wording import counted

_NAMES = {
    "query": {"query id", "queryid", "query", "qid", "q id", "topic", "topic id"},
    "document": {"corpus id", "doc id", "docid", "docno", "doc", "document", "document id", "pid", "passage id"},
    "grade": {"score", "relevance", "rel", "grade", "label", "judgement", "judgment", "rating"},
}
# By the number of columns. TREC's second column is not used.
_PLACES = {2: [0, 1], 3: [0, 1, 2], 4: [0, 2, 3]}
_TABLES = ("jsonl", "ndjson", "json", "parquet", "pq", "xlsx")
_LAYOUTS = (
    "Each line needs a query's id, a document's id and a grade, or TREC's four columns: query, 0, document, grade."
)
_HIGHEST_GRADE = 10**6


def read_judgements(path: Path, encoding: str | None, notes: list[str]) -> list[tuple[str, str, int]]:
    """Without a column of grades, every pair is relevant."""
    rows = _rows(path, encoding, notes)
    if above := next((at for at, (_, cells) in enumerate(rows[:TITLE_ROWS]) if _is_header(cells)), 0):
        notes.append(f"Skipped {counted(above, 'row')} above the header of {path.name}.")
    if not (rows := rows[above:]) or not rows[0][1]:
        raise InputError(f"{path} holds no judgements.")
    first, named = rows[0][1], _named_columns(rows[0][1])
    if _is_header(first):
        places, rows = [found[0] for found in named.values() if found], rows[1:]
        if not named["grade"] and len(first) > 2:
            raise InputError(f"It is not clear which of {listing(first)} in {path} holds the grade. Name it score.")
    elif len(first) in _PLACES:
        places = _PLACES[len(first)]
        rows = rows[1:] if len(first) > 2 and not is_number(first[-1]) else rows  # a header of other names
    else:
        raise InputError(f"{path}, line {rows[0][0]} has {counted(len(first), 'column')}. {_LAYOUTS}")
    judgements = []
    for line, cells in rows:
        if len(cells) != len(first) or not all(cells[j] for j in places):
            raise InputError(f"{path}, line {line} lacks a value, or has one too many. {_LAYOUTS}")
        query, document, grade = (*(normalised(cells[j]) for j in places), "1")[:3]
        if not (is_number(grade) and as_number(grade).is_integer() and abs(as_number(grade)) <= _HIGHEST_GRADE):
            raise InputError(f"{path}, line {line}: a grade must be a whole number, such as 0, 1 or 2; got {grade!r}.")
        judgements.append((query, document, int(as_number(grade))))
    return judgements


def _named_columns(cells: list[str]) -> dict[str, list[int]]:
    return {role: [j for j, cell in enumerate(cells) if plain_name(cell) in names] for role, names in _NAMES.items()}


def _is_header(cells: list[str]) -> bool:
    named = _named_columns(cells)
    return bool(named["query"] and named["document"])


def _grades_by_query(source: Source) -> NumberedRows:
    """From JSON of the form {query: {document: grade}}, which pytrec_eval and BEIR use. Empty for any other form."""
    with suppress(ValueError, RecursionError):
        value = json.loads(source.read_text())
        if isinstance(value, dict) and all(isinstance(own, dict) for own in value.values()):
            rows = [[query, document, str(grade)] for query, own in value.items() for document, grade in own.items()]
            return [] if _is_header(list(value)) else list(enumerate([["query", "document", "grade"], *rows]))
    return []


def _rows(path: Path, encoding: str | None, notes: list[str]) -> NumberedRows:
    """The header too, if there is one."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file of judgements in it with dataset.judgements=.")
    source = Source(path=path, encoding=encoding, names=set().union(*_NAMES.values()), has_labels=False, notes=notes)
    suffix = files.unpacked_name(path).lower().rpartition(".")[2]
    if suffix == "json" and (nested := _grades_by_query(source)):
        return nested
    if suffix in _TABLES:
        table = readers.format_of(source, None).read(source)
        return [(0, table.header), *table.rows] if _is_header(table.header) else table.rows
    files.refuse_binary(path, encoding, _LAYOUTS)
    files.check_lines(path, encoding)
    lines = [(n, line) for n, line in enumerate(source.read_text().split("\n"), 1) if line.strip(" \t,;")]
    if lines and lines[0][1].lstrip().startswith(("{", "[")):
        raise InputError(
            f"{path} looks like JSON. {_LAYOUTS} In a .jsonl file, name them query-id, corpus-id and score."
        )
    middle = lines[len(lines) // 2][1].strip() if lines else ""  # the first line may be a title
    if (delimiter := next((mark for mark in "\t,;" if mark in middle), None)) is None:
        return [(n, line.split()) for n, line in lines]
    rows = [(n, [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]) for n, line in lines]
    used = [j for j in range(max(len(cells) for _, cells in rows)) if any(any(own[j : j + 1]) for _, own in rows)]
    return [(n, [cells[j] for j in used if j < len(cells)]) for n, cells in rows]
