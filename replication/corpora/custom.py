"""A user's own corpus. docs/your-corpus.md lists the formats and the keys."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from replication.corpora.corpus import Corpus, Originals, Places, take
from replication.corpora.formats.labels import (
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
from replication.corpora.search_files import SearchFile, collection_files, with_users_queries
from replication.corpora.user_file import Rows, UserFile, check_keys, existing
from replication.errors import InputError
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
) -> Corpus:
    """`name` only labels figures and tables. It does not affect what is read."""
    for key, value in (("group_repeats", group_repeats), ("keep_unlabelled", keep_unlabelled)):
        if value not in (None, True, False):
            raise InputError(f"dataset.{key} must be true or false; got {value!r}.")
    keys = Keys(text, label, labels, group, split, id, format, encoding, sheet, delimiter, quote, header, ignore)
    path, queries, judgements = collection_files(existing(path, "path"), queries, judgements)
    if queries is None:
        rows = _read(path, test, keys, needs_labels=not keep_unlabelled)
        return _labelled(rows, positive, label_separator, bool(group_repeats), bool(keep_unlabelled))
    if test is not None:
        raise InputError("dataset.test does not go with dataset.queries. Put all documents in one file.")
    rows = SearchFile(Path(path), keys).read()
    corpus = _labelled(rows, positive, label_separator, bool(group_repeats), keep_unlabelled=True, keep_empty=True)
    return with_users_queries(corpus, rows, existing(queries, "queries"), existing(judgements, "judgements"), keys)


def _read(path: str, test: str | None, keys: Keys, needs_labels: bool) -> Rows:
    paths = [existing(path, "path"), *([] if test is None else [existing(test, "test")])]
    label_files = keys.labels if isinstance(keys.labels, list) else [keys.labels]
    if keys.labels is not None and len(label_files) != len(paths):
        raise InputError("Give dataset.labels one file or, with dataset.test, two: 'dataset.labels=[TRAIN,TEST]'.")
    own_keys = [replace(keys, labels=file) for file in (label_files if keys.labels else [None] * len(paths))]
    given = [UserFile(*pair, needs_labels=needs_labels) for pair in zip(paths, own_keys, strict=True)]
    check_keys(keys, given)
    training = given[0].read()
    if test is None:
        return _stacked(training, [training.content]) if isinstance(training.content, Numbers) else training
    if "split" in training.cells:
        raise InputError(f"{path} has a split of its own, and dataset.test names another. Use one of them.")
    return _joined(training, UserFile(paths[1], own_keys[1], like=training.layout, needs_labels=needs_labels).read())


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
    places = Places(training.places.files + test.places.files, training.places.lines + test.places.lines)
    rows = replace(training, cells=cells, places=places, notes=list(dict.fromkeys(training.notes + test.notes)))
    if isinstance(training.content, list) and isinstance(test.content, list):
        return replace(rows, content=training.content + test.content)
    if isinstance(training.content, Numbers) and isinstance(test.content, Numbers):
        return _stacked(rows, [training.content, test.content])
    raise InputError("One of dataset.path and dataset.test holds texts, and the other a matrix.")


def _labelled(
    rows: Rows,
    positive: Any,
    separator: str | None,
    group_repeats: bool,
    keep_unlabelled: bool,
    keep_empty: bool = False,
) -> Corpus:
    notes, content, codes = rows.notes, rows.content, rows.label_codes
    if type(positive) is int and 0 <= positive < len(codes) and str(positive) not in codes:
        positive = codes[positive]
    labels = one_label_each(rows.cells.get("label") or [""] * len(rows.places.lines), separator, positive, notes)
    kept = complete_rows(
        None if keep_empty else content, None if keep_unlabelled else labels, rows.places.names(), notes
    )

    def of_kept(values: list[Any]) -> list[Any]:
        return [values[i] for i in kept]

    documents = take(content if isinstance(content, list) else content.values, kept)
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
