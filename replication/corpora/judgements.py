"""Relevance judgements: a table of query, document and grade, TREC's qrels, or a mapping from each query."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from replication.corpora.collection import Judgement
from replication.corpora.columns import Columns, named
from replication.corpora.corpus import listing
from replication.corpora.formats import names, readers
from replication.corpora.formats.cells import as_number, is_number
from replication.corpora.formats.delimited import read_delimited
from replication.corpora.formats.json_tables import json_values
from replication.corpora.formats.labels import normalised
from replication.corpora.formats.source import Source
from replication.corpora.formats.splits import TEST
from replication.corpora.formats.table import Column, Kind, Table, table_of_rows
from replication.corpora.part_files import part_files
from replication.corpora.roles import with_stated_roles
from replication.corpora.unused import unused_notes
from replication.corpora.user_file import cells_of, reading
from replication.errors import InputError

_ROLES = ("query", "document", "grade")
_PLACES = {2: (0, 1), 3: (0, 1, 2), 4: (0, 2, 3)}  # by the number of columns. TREC's second column is not used
_LAYOUTS = (
    "Each line needs a query's id, a document's id and a grade, or TREC's four columns: query, 0, document, grade."
)
_HIGHEST_GRADE = 10**6


def read_judgements(source: Source) -> list[Judgement]:
    """Of a folder, those of its test files."""
    paths = [source.path]
    if source.path.is_dir():
        found = sorted(source.path.glob("[!._]*"))
        parts = part_files(source.path) or [(path, None) for path in found[:1] if len(found) == 1]
        paths = [path for path, part in parts if part == TEST or len({part for _, part in parts}) == 1]
        if not paths:
            offer = listing([path.name for path in found])
            raise InputError(f"{source.path} has no test file. Choose with dataset.judgements=. It has {offer}.")
    sources = [replace(source, path=path, is_for_search=True, likely_headerless=True) for path in paths]
    return [judgement for one in sources for judgement in _read(one)]


def _read(source: Source) -> list[Judgement]:
    file_format = readers.format_of(source)
    if "document" not in file_format.keys and "encoding" in file_format.keys:
        file_format = readers.DELIMITED
    readers.check_keys(source, [file_format])
    if file_format is readers.JSON and len(values := json_values(source)[0]) == 1:
        with suppress(TypeError):
            if _is_by_query(values[0][1], source.names | {"columns"}):
                return judgements_in(table_by_query(values[0][1]), source)
    with reading(source):
        table = read_delimited(source, True) if file_format is readers.DELIMITED else file_format.read(source)
        return judgements_in(table, source)


def _is_by_query(value: Any, headings: set[str]) -> bool:
    """A table that is stored as an object has the names of its columns among the outer or the inner keys."""
    if not isinstance(value, dict):
        return False
    first = next(iter(value.values()), None)
    return headings.isdisjoint(map(names.plain_name, [*value, *(first if isinstance(first, dict) else ())]))


def table_by_query(judged: Mapping[Any, Any]) -> Table:
    """From {query: {document: grade}}, {query: [documents]} or {query: document}."""
    rows: list[list[Any]] = []
    for query, documents in judged.items():
        if not isinstance(documents, Mapping):
            documents = dict.fromkeys([documents] if np.isscalar(documents) else documents, 1)
        rows += [[query, document, grade] for document, grade in documents.items()]
    return table_of_rows(_ROLES, list(enumerate(rows, 1)))


def judgements_in(table: Table, source: Source) -> list[Judgement]:
    if not any(column.sample for column in table.columns):
        raise InputError(f"{source.path} holds no judgements.")
    columns = with_stated_roles(table, source)
    columns.free = [column for column in columns.free if column.kind is not Kind.EMPTY]
    if table.has_header:
        _choose_by_name(columns)
    else:
        _choose_by_place(columns)
    found = {role: columns.taken[role][0] for role in _ROLES if role in columns.taken}
    if table.has_header and columns.free:
        roles = ", ".join(f"{role} from {column.name!r}" for role, column in found.items())
        source.notes += [f"{source.path.name}: {roles}.", *unused_notes(columns)]
    queries, documents, *grades = (_cells(columns, role, column) for role, column in found.items())
    lines = table.lines or range(1, len(queries) + 1)
    judgements = []
    for line, query, document, grade in zip(lines, queries, documents, grades[0] if grades else ["1"] * len(lines)):  # noqa: B905
        if not (query and document and grade):
            raise InputError(f"{source.path}, line {line} lacks a value. {_LAYOUTS}")
        judgements.append((query, document, whole_grade(grade, f"{source.path}, line {line}")))
    return judgements


def whole_grade(grade: str, place: str) -> int:
    if not (is_number(grade) and as_number(grade).is_integer() and abs(as_number(grade)) <= _HIGHEST_GRADE):
        raise InputError(f"{place}: a grade must be a whole number, such as 0, 1 or 2; got {grade!r}.")
    return int(as_number(grade))


def _cells(columns: Columns, role: str, column: Column) -> list[str]:
    spellings = {cell: normalised(cell) for cell in set(cells_of(columns, role, column))}
    return [spellings[cell] for cell in column.cells]


def _choose_by_name(columns: Columns) -> None:
    columns.free = [column for column in columns.free if column.word not in (*names.INDEX, "iteration", "iter", "q0")]
    free = columns.free
    columns.choose("query", named(free, names.QUERY_ID), named(free, {"query", "topic"}))
    columns.choose("document", named(free, names.DOCUMENT_ID), named(free, {"doc", "document"}))
    columns.choose("grade", named(free, names.GRADE))
    for role in ("query", "document"):
        ids = [column for column in columns.free if column.word == "id" or names.ENDS_IN_ID.search(column.name)]
        columns.choose(role, ids if role == "document" else [], columns.free, is_needed=True)
    advice = "If every pair is relevant, leave the other columns out with dataset.ignore=."
    columns.choose("grade", is_needed=bool(columns.free), advice=advice)


def _choose_by_place(columns: Columns) -> None:
    free = columns.free
    if columns.taken.keys() & set(_ROLES):
        columns.choose("query", is_needed=True)
        columns.choose("document", is_needed=True)
        return
    if len(free) not in _PLACES:
        raise columns.refusal(f"{_LAYOUTS} Or number them with dataset.query=, dataset.document= and dataset.grade=.")
    if len(free) == 4 and len(set(free[1].cells)) > len(set(free[2].cells)):
        raise columns.refusal(
            "Four columns are taken for TREC's query, 0, document and grade, but the second varies more than the "
            "third. Number them, as in dataset.query=1 dataset.document=2. Without dataset.grade=, every pair is "
            "relevant."
        )
    for role, place in zip(_ROLES, _PLACES[len(free)], strict=False):
        columns.take(role, [free[place]])
