"""A user's own corpus. docs/your-corpus.md lists the formats and the keys."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from replication.corpora.collection import Items, with_queries
from replication.corpora.corpus import Corpus, Originals, Places, take
from replication.corpora.formats.judgements import read_judgements
from replication.corpora.formats.labels import (
    are_empty,
    complete_rows,
    encode_groups,
    encode_users_labels,
    normalised,
    one_label_each,
)
from replication.corpora.formats.matrix import aligned, checked, stacked
from replication.corpora.formats.splits import TEST, TRAIN, split_masks
from replication.corpora.formats.table import Keys, Numbers
from replication.corpora.leaks import groups_with_duplicates, leak_warnings
from replication.corpora.sampling import check_sample, sampled
from replication.corpora.search_files import SearchFile, collection_files, items_of, read_queries
from replication.corpora.user_file import Rows, UserFile, check_keys, existing
from replication.errors import InputError
from replication.io.files import MAX_ROWS, LimitError
from replication.wording import counted


def load_custom(
    path: str,
    text: Any = None,
    label: str | None = None,
    group: str | None = None,
    positive: Any = None,
    labels: str | list[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    name: str | None = None,
    *,
    split: str | None = None,
    test: str | None = None,
    id: str | None = None,
    format: str | None = None,
    delimiter: str | None = None,
    quote: str | None = None,
    header: bool | None = None,
    label_separator: str | None = None,
    group_repeats: bool | None = None,
    ignore: Any = None,
    keep_unlabelled: bool | None = None,
    queries: str | None = None,
    judgements: str | None = None,
    vectors: Any = None,
    ids: str | list[str] | None = None,
    sample: int | None = None,
) -> Corpus:
    """`name` only labels figures and tables. It does not affect what is read."""
    for key, value in (("group_repeats", group_repeats), ("keep_unlabelled", keep_unlabelled)):
        if value not in (None, True, False):
            raise InputError(f"dataset.{key} must be true or false; got {value!r}.")
    check_sample(sample)
    keys = Keys(text, label, labels, group, split, id, format, encoding, sheet, delimiter, quote, header, ignore)
    keys.vectors, keys.ids = vectors, ids
    path, queries, judgements = collection_files(existing(path, "path"), queries, judgements)
    is_search = queries is not None
    rows = _read(path, test, keys, not keep_unlabelled, is_search, held_rows=sample or MAX_ROWS)
    graded = read_judgements(existing(judgements, "judgements"), encoding, rows.notes) if is_search else []
    names = _label_names(rows, positive, label_separator)
    lacks = {} if is_search else {"text" if isinstance(rows.content, list) else "vector": rows.missing}
    lacks |= {} if is_search or keep_unlabelled else {"label": are_empty(names)}
    complete = complete_rows(lacks, rows.places.names(), rows.notes)
    judged = {document for _, document, _ in graded}
    needed = [row for row, name in enumerate(rows.cells["id"]) if name in judged] if judged else []
    kept = sampled(complete, sample, needed, rows.notes).tolist()
    corpus = _corpus(rows, kept, names, positive, bool(group_repeats))
    corpus.sampled_from = len(complete) if len(kept) < len(complete) else 0
    if not is_search:
        return corpus
    asked = read_queries(existing(queries, "queries"), keys)
    corpus.notes += asked.notes
    bodies = take(rows.cells["body"], kept) if "body" in rows.cells else corpus.documents
    return with_queries(corpus, Items([rows.cells["id"][i] for i in kept], bodies), items_of(asked), graded)


def every_row(path: str, **settings: Any) -> Rows:
    """All documents of the user's files, in file order: no sample, no queries, and no row left out.

    It takes the keys of `load_custom`, and ignores any others. In the result, with n rows:

    - `content` is a list of n texts, or `Numbers` whose `values` is an array or a CSR array with n rows. The array of
      a .npy file is memory-mapped and read-only, in the file's own type and byte order.
    - `missing` is a boolean array of n, true for a row without a text or a vector. Its content is "" or zeros.
    - `cells["id"]` is a list of n strings, if the rows have ids.
    - `places.lines` has the line of each row. Those of a matrix count from 1.

    The rows of dataset.test come last. `Corpus.originals.rows` are positions among these rows.
    """
    keys = Keys(**{key.name: settings.get(key.name) for key in fields(Keys)})
    path, queries, _ = collection_files(existing(path, "path"), settings.get("queries"), settings.get("judgements"))
    if not settings.get("keep_unlabelled") and queries is None:
        try:  # as load_custom does, so that a column of labels is never taken for a feature
            return _read(path, settings.get("test"), keys, needs_labels=True, is_search=False)
        except LimitError:
            raise
        except InputError:
            pass
    return _read(path, settings.get("test"), keys, needs_labels=False, is_search=queries is not None)


def _read(path: str, test: str | None, keys: Keys, needs_labels: bool, is_search: bool, held_rows: int = 0) -> Rows:
    if is_search and test is not None:
        raise InputError("dataset.test does not go with dataset.queries. Put all documents in one file.")
    paths = [existing(path, "path"), *([] if test is None else [existing(test, "test")])]
    label_files, id_files = (_one_each(keys, key, len(paths)) for key in ("labels", "ids"))
    own_keys = [replace(keys, labels=labels, ids=ids) for labels, ids in zip(label_files, id_files, strict=True)]
    pairs = zip(paths, own_keys, strict=True)
    given = [SearchFile(*pair) if is_search else UserFile(*pair, needs_labels=needs_labels) for pair in pairs]
    check_keys(keys, given)
    given[0].source.held_rows = held_rows
    training = given[0].read()
    if test is None:
        return _stacked(training, [training.content]) if isinstance(training.content, Numbers) else training
    if "split" in training.cells:
        raise InputError(f"{path} has a split of its own, and dataset.test names another. Use one of them.")
    return _joined(training, UserFile(paths[1], own_keys[1], like=training.layout, needs_labels=needs_labels).read())


def _one_each(keys: Keys, key: str, count: int) -> list[Any]:
    if (given := getattr(keys, key)) is None:
        return [None] * count
    if len(listed := given if isinstance(given, list) else [given]) != count:
        raise InputError(f"Give dataset.{key} one file or, with dataset.test, two: 'dataset.{key}=[TRAIN,TEST]'.")
    return listed


def _stacked(rows: Rows, parts: list[Numbers]) -> Rows:
    """The rows with these matrices as their content. SVMlight's columns start at 1 unless some row has a column 0."""
    width = parts[0].values.shape[1]
    if parts[0].is_open_ended:
        rows.layout.first_index = int(not any(part.values[:, :1].nnz for part in parts))
        width = max(part.values.shape[1] for part in parts) - rows.layout.first_index
    last = rows.places.files[-1]
    values = stacked([aligned(part, last, rows.layout, width) for part in parts])
    values = values if isinstance(values, np.ndarray) else checked(values, last)
    shape = f"a matrix of {counted(values.shape[0], 'row')} and {counted(width, 'column')}"
    notes = [rows.notes[0].replace(": a matrix", f": {shape}", 1), *rows.notes[1:]]
    return replace(rows, content=Numbers(values), notes=notes)


def _joined(training: Rows, test: Rows) -> Rows:
    sizes = len(training.places.lines), len(test.places.lines)
    cells = {role: own + test.cells.get(role, [""] * sizes[1]) for role, own in training.cells.items()}
    cells["split"] = [TRAIN] * sizes[0] + [TEST] * sizes[1]
    if "label" in training.cells and not any(test.cells.get("label", [])):
        raise InputError("dataset.test has no labels. For such a file, use fuzzylash export and fuzzylash predict.")
    places = Places(training.places.files + test.places.files, [*training.places.lines, *test.places.lines])
    rows = replace(training, cells=cells, places=places, notes=list(dict.fromkeys(training.notes + test.notes)))
    if isinstance(training.content, list) and isinstance(test.content, list):
        return replace(rows, content=training.content + test.content)
    if isinstance(training.content, Numbers) and isinstance(test.content, Numbers):
        return _stacked(rows, [training.content, test.content])
    raise InputError("One of dataset.path and dataset.test holds texts, and the other a matrix.")


def _positive(rows: Rows, positive: Any) -> Any:
    """The name of the class, if it is given by the number that the file stores."""
    codes = rows.label_codes
    is_code = type(positive) is int and 0 <= positive < len(codes) and str(positive) not in codes
    return codes[positive] if is_code else positive


def _label_names(rows: Rows, positive: Any, separator: str | None) -> list[str]:
    if "label" not in rows.cells:
        return [""] * len(rows.places.lines)
    return one_label_each(rows.cells["label"], separator, _positive(rows, positive), rows.notes)


def _corpus(rows: Rows, kept: list[int], labels: list[str], positive: Any, group_repeats: bool) -> Corpus:
    notes, content, positive = rows.notes, rows.content, _positive(rows, positive)

    def of_kept(values: Sequence[Any]) -> list[Any]:
        return [values[i] for i in kept]

    documents = take(content if isinstance(content, list) else content.values, kept)
    if isinstance(documents, np.ndarray):
        documents = checked(documents, rows.places.files[0])  # a memory-mapped one is not yet in its canonical form
    corpus = Corpus(documents, *encode_users_labels(of_kept(labels), positive, notes), notes=notes, layout=rows.layout)
    corpus.originals = Originals(kept, of_kept(rows.cells["id"]) if "id" in rows.cells else kept, corpus.classes)
    corpus.places = Places(of_kept(rows.places.files), of_kept(rows.places.lines))
    if "group" in rows.cells:
        corpus.groups = encode_groups(of_kept(rows.cells["group"]))
    if "split" in rows.cells:
        parts = [normalised(name) for name in of_kept(rows.cells["split"])]
        corpus.official_test, corpus.official_validation = split_masks(parts, "dataset.split")
    if group_repeats:
        corpus.groups = groups_with_duplicates(corpus.documents, corpus.groups)
    notes += leak_warnings(corpus, of_kept(labels), rows.layout.features, is_file=True)
    return corpus
