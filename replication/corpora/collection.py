"""A collection for search: documents, queries, and judgements of which documents are relevant to each query."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from replication.corpora.corpus import UNLABELLED, Corpus, Vectors, listing, take
from replication.corpora.formats.matrix import stacked
from replication.corpora.matrix_kind import as_kind, kind_of
from replication.errors import WARNING, InputError
from replication.wording import counted

_ROUNDING = 0.1  # of a vector's distance from the mean. It allows for 8 bits, and no other document is so near
Judgement = tuple[str, str, int]  # a query's id, a document's id, and a grade, which is above 0 if it is relevant


@dataclass
class Items:
    """Documents or queries, each with an id."""

    ids: Sequence[str]
    content: list[str] | Vectors

    def rows(self, kind: str) -> dict[str, int]:
        if repeated := [name for name, count in Counter(self.ids).items() if count > 1]:
            raise InputError(
                f"Each {kind} needs an id of its own, but these occur more than once: {listing(repeated)}."
            )
        return {name: row for row, name in enumerate(self.ids)}


def with_queries(corpus: Corpus, documents: Items, queries: Items, judgements: Iterable[Judgement]) -> Corpus:
    """The corpus with its judged queries as further rows. `documents` has their ids, and their texts without titles."""
    _check_alike(corpus.documents, queries.content)
    document_rows, query_rows, notes = documents.rows("document"), queries.rows("query"), list(corpus.notes)
    grades = _matched(_by_pair(judgements), query_rows, document_rows, notes)
    judged = sorted({query for query, _ in grades})  # by id, so that the order of a file changes nothing
    if unjudged := len(query_rows) - len(judged):
        notes.append(f"Left out {counted(unjudged, 'query')} without a judgement.")
    n, content = len(document_rows), take(queries.content, [query_rows[name] for name in judged])
    own = [document_rows.get(name, -1) for name in judged]
    is_relevant = [grades.get((name, name), 0) > 0 for name in judged]
    own = _with_same_content(documents.content, content, own, is_relevant)
    if repeats := sum(row >= 0 for row in own):
        notes.append(
            f"Among the documents, with the same id and content: {counted(repeats, 'query')}. Such a query never "
            "retrieves itself."
        )
    place = {name: n + at for at, name in enumerate(judged)}
    table = [(place[query], document_rows.get(document, -1), grade) for (query, document), grade in grades.items()]

    def extended(marks: np.ndarray | None, value: int) -> np.ndarray | None:
        return None if marks is None else np.concatenate([marks, np.full(len(judged), value, marks.dtype)])

    rows = corpus.documents + content if isinstance(content, list) else _below(corpus.documents, content)  # type: ignore
    originals = corpus.originals and replace(
        corpus.originals,
        rows=[*corpus.originals.rows, *map(query_rows.__getitem__, judged)],
        ids=[*corpus.originals.ids, *judged],
    )
    return replace(
        corpus,
        documents=rows,
        y=np.concatenate([corpus.y, np.full(len(judged), UNLABELLED, np.int32)]),
        groups=extended(corpus.groups, 0),
        official_test=extended(corpus.official_test, False),
        official_validation=extended(corpus.official_validation, False),
        notes=notes,
        originals=originals,
        judgements=np.array(sorted(table), np.int32),
        # As in trec_eval, the larger id comes first.
        tie_order=np.argsort(sorted(range(n), key=documents.ids.__getitem__, reverse=True)).astype(np.int32),
        own_document=np.array(own, np.int32),
    )


def _below(documents: Vectors, queries: Vectors) -> Vectors:
    return stacked([documents, as_kind(queries, kind_of(documents))])


def _check_alike(documents: list[str] | Vectors, queries: list[str] | Vectors) -> None:
    forms = [
        "texts" if isinstance(own, list) else f"vectors of {own.shape[1]:,} numbers" for own in (documents, queries)
    ]
    if forms[0] != forms[1]:
        raise InputError(f"The documents are {forms[0]}, but the queries are {forms[1]}. Give both in the same form.")


def _by_pair(judgements: Iterable[Judgement]) -> dict[tuple[str, str], int]:
    grades: dict[tuple[str, str], int] = {}
    for query, document, grade in judgements:
        if (earlier := grades.setdefault((query, document), grade)) != grade:
            raise InputError(
                f"The query {query!r} and the document {document!r} are judged twice, with the grades {earlier} and "
                f"{grade}. Keep one."
            )
    return grades


def _matched(
    grades: dict[tuple[str, str], int], queries: dict[str, int], documents: dict[str, int], notes: list[str]
) -> dict[tuple[str, str], int]:
    """The judgements of known queries. One of an unknown document stays, as in trec_eval: it is never found."""
    if not grades:
        raise InputError("There are no judgements.")
    of_queries, of_documents = ([*dict.fromkeys(pair[side] for pair in grades)] for side in (0, 1))
    matching = [grade for (query, document), grade in grades.items() if query in queries and document in documents]
    if not matching:
        raise InputError(
            "No judgement names both a known query and a known document. The judgements have query ids such as "
            f"{listing(of_queries, 3)}, and document ids such as {listing(of_documents, 3)}. The queries' own ids are "
            f"{listing(list(queries), 3)}, and the documents' are {listing(list(documents), 3)}."
        )
    if max(matching) <= 0:
        raise InputError("No judgement has a grade above 0, so no document is relevant to any query.")
    known = {pair: grade for pair, grade in grades.items() if pair[0] in queries}
    if len(known) < len(grades):
        unknown = listing([name for name in of_queries if name not in queries], 3)
        notes.append(
            f"{WARNING}an unknown query id ({unknown}) is in {len(grades) - len(known):,} of the "
            f"{counted(len(grades), 'judgement')}. Those are left out."
        )
    if absent := [document for _, document in known if document not in documents]:
        notes.append(
            f"{WARNING}an unknown document id ({listing([*dict.fromkeys(absent)], 3)}) is in {len(absent):,} of the "
            f"{counted(len(grades), 'judgement')}. If such a document is relevant, it counts as not found."
        )
    return known


def _with_same_content(
    documents: list[str] | Vectors, queries: list[str] | Vectors, rows: list[int], is_relevant: list[bool]
) -> list[int]:
    """For each query, the row of the document with its id, or −1 if there is none or its content differs.

    Vectors count as the same if they differ only as rounding makes them, unless the judgements call them relevant.
    """
    if isinstance(documents, list) or isinstance(queries, list):
        pairs = zip(rows, queries, strict=True)
        return [row if row >= 0 and str(documents[row]).split() == str(query).split() else -1 for row, query in pairs]
    if max(rows) < 0:
        return rows
    centre, same = np.ravel(documents.mean(axis=0, dtype=np.float64)), []
    for at, row in enumerate(rows):
        pair = stacked([documents[[row]], queries[[at]]])
        document, query = np.asarray(pair if isinstance(pair, np.ndarray) else pair.toarray(), np.float64)
        allowed = 0 if is_relevant[at] else _ROUNDING * np.linalg.norm(document - centre)
        same.append(row if np.linalg.norm(document - query) <= allowed else -1)
    return same
