"""A corpus from Python objects. It follows the rules for users' files, so that both give the same results."""

from collections.abc import Collection, Iterable, Mapping, Set
from itertools import combinations
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from replication.corpora.collection import Items, Judgement, with_queries
from replication.corpora.copies import SPLIT_COPIES, with_copies_on_one_side
from replication.corpora.corpus import Corpus, Originals, Vectors, count_rows, take
from replication.corpora.flaws import accepted
from replication.corpora.formats.labels import (
    are_empty,
    complete_rows,
    encode_groups,
    encode_users_labels,
    normalised,
    without_placeholder,
)
from replication.corpora.formats.matrix import checked
from replication.corpora.formats.splits import as_parts, split_masks
from replication.corpora.formats.table import as_text
from replication.corpora.formats.vector_cells import are_vectors, as_matrix, parsed
from replication.corpora.leaks import leak_notes
from replication.corpora.matrix_kind import of_its_kind
from replication.errors import InputError
from replication.io import files
from replication.wording import counted


def corpus_from(
    documents: Any,
    labels: Any,
    groups: Any = None,
    split: Any = None,
    positive: Any = None,
    keep_unlabelled: bool = False,
    queries: Any = None,
    judgements: Any = None,
    *,
    unlabelled: Any = None,
    matrix: str | None = None,
    group_repeats: bool | None = None,
    accept: Any = None,
) -> Corpus:
    """Entries are matched by position. Documents without a text or a label are left out, with a note."""
    if (queries is None) != (judgements is None):
        raise InputError("A collection for search needs both queries= and judgements=.")
    documents, bodies = _by_id(documents) if queries is not None else (documents, None)
    content, missing = _content(documents)
    size = count_rows(content)
    given = {"documents": documents, "labels": labels, "groups": groups, "split": split}
    notes: list[str] = []
    index = _common_index(given, notes)
    values = [None] * size if labels is None else _entries(labels, "labels", size)
    names = without_placeholder([normalised(text) for text in as_text(values)], unlabelled)
    if queries is None:
        lacks = {"text" if isinstance(content, list) else "vector": missing}
        lacks |= {} if keep_unlabelled or labels is None else {"label": are_empty(names)}
        kept = complete_rows(lacks, range(size), notes).tolist()
    else:
        kept = list(range(size))
    y, classes = encode_users_labels([names[i] for i in kept], positive, notes)
    corpus = Corpus(take(content, kept), y, classes, notes=notes)
    if not isinstance(corpus.documents, list):
        corpus.documents = of_its_kind(corpus.documents, matrix, notes)
    if groups is not None:
        group_names = as_text(_entries(groups, "groups", size))
        corpus.groups = encode_groups([group_names[i] for i in kept])
    if split is not None:
        parts = as_parts(str(getattr(split, "name", "")), as_text(_entries(split, "split", size)), notes)
        corpus.official_test, corpus.official_validation = split_masks([parts[i] for i in kept], "split")
    value_of = dict(zip(names, values, strict=True))
    original_classes = [_storable(value_of[name]) for name in classes] if set(classes) <= set(value_of) else classes
    ids = kept if index is None else [_storable(name) for name in index[kept].tolist()]
    corpus.originals = Originals(kept, ids, original_classes)
    columns = list(map(str, documents.columns)) if isinstance(documents, pd.DataFrame) else None
    corpus = with_copies_on_one_side(corpus, group_repeats, SPLIT_COPIES in accepted(accept) or queries is not None)
    corpus.notes += leak_notes(corpus, names, columns, is_file=False)
    if queries is None:
        return corpus
    queries = _by_id(queries)[0]
    asked = _items(queries, _content(queries)[0])
    return with_queries(corpus, _items(documents, bodies or content), asked, _judgements(judgements))


def is_matrix(documents: Any) -> bool:
    """Whether they are dense vectors, and not texts. An iterator, which a look would use up, counts as texts."""
    if sparse.issparse(documents) or not isinstance(documents, Collection) or not len(documents):
        return False
    if isinstance(documents, pd.DataFrame):
        documents = documents.iloc[:1].to_numpy()
    first = next(iter(documents.values() if isinstance(documents, Mapping) else documents))
    return np.ndim(first) == 1 and len(first) > 1 and not any(isinstance(value, str | bytes) for value in first)


def _by_id(given: Any) -> tuple[Any, list[str] | None]:
    """A dict as a Series. If its values are BEIR's, with a title and a text, also the texts without their titles."""
    if not isinstance(given, Mapping):
        return given, None
    if not all(isinstance(value, Mapping) and "text" in value for value in given.values()):
        return pd.Series(dict(given), dtype=object), None
    parts = {name: as_text([value.get("title"), value["text"]]) for name, value in given.items()}
    return pd.Series({name: " ".join(filter(None, own)) for name, own in parts.items()}), [o[1] for o in parts.values()]


def _items(given: Any, content: list[str] | Vectors) -> Items:
    """The ids are a pandas index, or else the positions."""
    ids = given.index if isinstance(given, pd.Series | pd.DataFrame) else range(count_rows(content))
    return Items([normalised(name) for name in ids], content)


def _judgements(given: Any) -> list[Judgement]:
    wanted = "judgements must be {query: {document: grade}}, or rows of a query's id, a document's id and a whole grade"
    try:
        if isinstance(given, Mapping):
            by_query = {
                q: own if isinstance(own, Mapping) else dict.fromkeys(_listed(own), 1) for q, own in given.items()
            }
            rows = [(query, *pair) for query, own in by_query.items() for pair in own.items()]
        else:
            listed = given.itertuples(index=False) if isinstance(given, pd.DataFrame) else given
            rows = [tuple(_listed(row)) for row in listed]
        graded = [row if len(row) != 2 else (*row, 1) for row in rows]
        return [(normalised(query), normalised(document), int(normalised(grade))) for query, document, grade in graded]
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted} ({error}).") from error


def _listed(given: Any) -> list[Any]:
    return [given] if pd.api.types.is_scalar(given) else list(given)


def _content(documents: Any) -> tuple[list[str] | Vectors, np.ndarray]:
    """The texts or the matrix, and which rows have no text or no vector."""
    if sparse.issparse(documents):
        return checked(documents, "The matrix"), np.zeros(documents.shape[0], bool)
    if isinstance(documents, str | bytes | PathLike):
        raise InputError("compare takes the documents themselves, as a list of texts. For a file, use fuzzylash run.")
    table = _as_array(documents, "The documents")
    if not table.size:
        raise InputError("There are no documents.")
    is_column = table.shape[1:] in ((), (1,))
    if is_column and table.dtype.kind in "OU" and _are_vectors(cells := _without_missing(table.ravel().tolist())):
        numbers = as_matrix(parsed(cells, "Document {}".format), "Document {}".format)
        assert numbers.missing is not None
        return checked(numbers.values, "The matrix"), numbers.missing
    if table.ndim == 2 and not any(isinstance(value, str | bytes) for value in table[0]):
        return checked(_numbers(table), "The matrix"), np.zeros(len(table), bool)
    if not is_column:
        raise InputError(f"The documents have the shape {table.shape}. Give one column of texts, or only numbers.")
    texts = _without_missing(table.ravel().tolist())
    for position, text in enumerate(texts):
        if not isinstance(text, str | bytes | None):
            raise InputError(
                f"Document {position} is a {type(text).__name__}, not a text. "
                "Give a string for each document, or a matrix with a row for each."
            )
    files.check_limit("The corpus", len(texts), files.MAX_ROWS, "rows")
    return (cleaned := as_text(texts)), are_empty(cleaned)


def _are_vectors(cells: list[Any]) -> bool:
    """Also as text, which is how pd.read_csv leaves them."""
    first: Any = next((cell for cell in cells if cell is not None), None)
    if first is None or pd.api.types.is_scalar(first):
        return are_vectors((cell for cell in cells if isinstance(cell, str)), with_whole_numbers=False)
    return np.iterable(first) and not sparse.issparse(first) and not any(isinstance(item, str) for item in first)


def _as_array(given: Any, name: str) -> np.ndarray:
    if isinstance(given, str | Mapping | Set) or not isinstance(given, Iterable):
        raise InputError(f"{name} must be a list, an array or a Series; got a {type(given).__name__}.")
    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        return np.array(given.tolist(), dtype=object)  # None where it is masked
    if hasattr(given, "__array__"):
        return np.asarray(given)
    if (given := list(given)) and all(isinstance(row, np.ndarray) and row.shape == given[0].shape for row in given):
        return np.array(given)
    return np.array(given, dtype=object)  # as objects, so that no text is padded to the longest


def _numbers(table: np.ndarray) -> np.ndarray:
    try:
        return table.astype(np.float64) if table.dtype == object else table
    except (TypeError, ValueError) as error:
        raise InputError(f"The matrix must hold only numbers ({error}).") from error


def _entries(given: Any, name: str, size: int) -> list[Any]:
    # NumPy would turn whole numbers into floats where some are missing.
    if isinstance(given, pd.Series | pd.DataFrame | pd.Index | pd.api.extensions.ExtensionArray):
        given = given.astype(object)
    table = _as_array(given.to_pylist() if hasattr(given, "to_pylist") else given, name)
    if len(table) != size:
        raise InputError(
            f"{name} has {counted(len(table), 'entry')} for {counted(size, 'document')}. Give one for each."
        )
    values = _without_missing(table.ravel().tolist())
    if len(values) != size or not all(map(pd.api.types.is_scalar, values)):
        raise InputError(f"{name} must hold one value for each document, not several.")
    return values


def _without_missing(values: list[Any]) -> list[Any]:
    """Replace pandas' and NumPy's missing values with None."""
    return [None if v is np.ma.masked or (pd.api.types.is_scalar(v) and pd.isna(v)) else v for v in values]


def _common_index(given: dict[str, Any], notes: list[str]) -> pd.Index | None:
    """The index of the first pandas object, if any. Indexes that contradict matching by position are refused."""
    indexes = {name: part.index for name, part in given.items() if isinstance(part, pd.Series | pd.DataFrame)}
    for (name, index), (other_name, other) in combinations(indexes.items(), 2):
        if len(index) != len(other) or index.tolist() == other.tolist() or index.equals(other):
            continue
        if set(index).isdisjoint(other):
            notes.append(
                f"The indexes of {name} and {other_name} have nothing in common. Rows are matched by position."
            )
            continue
        problem = "the same index in different orders" if set(index) == set(other) else "partly different indexes"
        raise InputError(
            f"{name} and {other_name} have {problem}. Align them with .loc, or pass lists to match them by position."
        )
    return next(iter(indexes.values()), None)


def _storable(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float) else str(value)
