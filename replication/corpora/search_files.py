"""A user's collection for search: a folder in BEIR's layout, or files of documents, queries and judgements."""

from pathlib import Path

import numpy as np

from replication.corpora.collection import Items
from replication.corpora.corpus import Layout, listing
from replication.corpora.formats import columns
from replication.corpora.formats.header import numbered_columns
from replication.corpora.formats.labels import normalised
from replication.corpora.formats.matrix import aligned
from replication.corpora.formats.numeric_columns import looks_numeric
from replication.corpora.formats.table import Keys, Numbers, Table, some_lines
from replication.corpora.user_file import Rows, UserFile
from replication.errors import WARNING, InputError

_QUERY_NAMES = ("query", "query text", "question")


def collection_files(path: Path, queries: str | None, judgements: str | None) -> tuple[str, str | None, str | None]:
    """The files of documents, queries and judgements. The keys take the place of those in a BEIR folder."""
    if path.is_dir() and (documents := _named(path, "corpus")) and (queries or _named(path, "queries")):
        return documents, queries or _named(path, "queries"), judgements or _judgements_in(path)
    if (queries is None) != (judgements is None):
        raise InputError("A collection for search needs both dataset.queries=FILE and dataset.judgements=FILE.")
    return str(path), queries, judgements


def _named(folder: Path, stem: str) -> str | None:
    return next((str(path) for path in sorted(folder.glob(f"{stem}.*")) if path.is_file()), None)


def _judgements_in(folder: Path) -> str:
    found = sorted(path for path in (*folder.glob("qrels/[!.]*"), *folder.glob("qrels.*")) if path.is_file())
    if chosen := _named(folder / "qrels", "test") or (len(found) == 1 and str(found[0])):
        return chosen
    offer = f" It has {listing([path.relative_to(folder) for path in found])}." if found else ""
    raise InputError(f"{folder} has no qrels/test.tsv. Name the judgements with dataset.judgements=.{offer}")


class SearchFile(UserFile):
    """Documents or queries. They need no labels, but ids. A title goes before its text, unless dataset.text is set."""

    def __init__(self, path: Path, keys: Keys, like: Layout | None = None, has_labels: bool = True) -> None:
        super().__init__(path, keys, like, has_labels=has_labels, needs_labels=False)
        self.source.names = {*self.source.names, *columns.ID_NAMES, *_QUERY_NAMES}

    def read(self) -> Rows:
        rows = super().read()
        if "id" not in rows.cells:
            rows.notes.append(f"{self.path.name} has no ids, so its rows are numbered from 0.")
            rows.cells["id"] = [str(row) for row in range(len(rows.places.lines))]
        else:
            rows.cells["id"] = [
                name if name.isascii() and name.isalnum() else normalised(name) for name in rows.cells["id"]
            ]
        if lacking := [line for line, name in zip(rows.places.names(), rows.cells["id"], strict=True) if not name]:
            raise InputError(f"{self.path} has no id on these lines: {some_lines(lacking)}.")
        if "title" in rows.cells and isinstance(rows.content, list):
            rows.cells["body"] = rows.content
            rows.content = [
                " ".join(filter(None, pair)) for pair in zip(rows.cells["title"], rows.content, strict=True)
            ]
        return rows

    def _stated_columns(self, table: Table) -> dict[str, int]:
        chosen = super()._stated_columns(table)
        if "id" not in chosen and table.header == numbered_columns(len(table.header)):
            chosen |= self._unnamed_id(table)
        asked = [] if self.has_labels else columns.usually_named(table, _QUERY_NAMES, [])
        if asked and not columns.usually_named(table, columns.TEXT_NAMES, []):
            table.roles["text"] = asked[0]
        has_text = (self.keys.text, self.keys.vectors) == (None, None) and columns.usually_named(
            table, columns.TEXT_NAMES, []
        )
        if has_text and (titles := columns.usually_named(table, ["title"], self._named_to_ignore(table))):
            chosen["title"] = titles[0]
        return chosen

    def _unnamed_id(self, table: Table) -> dict[str, int]:
        """Without a header, as in MS MARCO, the ids are the first column of single words. A matrix has none."""
        every = range(len(table.header))
        if len(every) < 2 or all(looks_numeric(table, j) for j in every):
            return {}
        named = [j for name in self.keys.text_columns for j in columns.columns_named(table, name)]
        words = (j for j in every if j not in named and not any(" " in cell for cell in table.column(j)))
        return {} if (first := next(words, None)) is None else {"id": first}

    def _named_to_ignore(self, table: Table) -> list[int]:
        return [j for name in self.keys.ignored_columns for j in columns.columns_named(table, name)]


def read_queries(path: Path, keys: Keys, documents: Layout) -> Rows:
    """Of the keys, only the encoding applies to the queries too. Their columns are found by name or content."""
    like = Layout(features=documents.features, vectors=documents.vectors, is_matrix=documents.is_matrix)
    try:
        rows = SearchFile(path, Keys(encoding=keys.encoding), like, has_labels=False).read()
    except InputError as error:
        if "dataset.text=" not in str(error) and "dataset.vectors=" not in str(error):
            raise
        raise InputError(f"{error}\nNo key applies to {path}, the queries. Name its columns id and text.") from error
    if lacking := [rows.places.names()[row] for row in np.flatnonzero(rows.missing)[:6]]:
        rows.notes.append(f"{WARNING}{path.name} has an empty query on these lines: {some_lines(lacking)}.")
    if isinstance(rows.content, Numbers) and rows.content.names and documents.features:
        rows.content = Numbers(aligned(rows.content, path, documents, len(documents.features)))
    return rows


def items_of(rows: Rows) -> Items:
    content = rows.content if isinstance(rows.content, list) else rows.content.values
    return Items(rows.cells["id"], content)
