"""From rows to a corpus. Files and Python objects share this, so that both give the same results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from replication.corpora.collection import Items, Judgement, with_queries
from replication.corpora.copies import SPLIT_COPIES, with_copies_on_one_side
from replication.corpora.corpus import Corpus, Originals, Places, Vectors, take
from replication.corpora.flaws import accepted
from replication.corpora.formats.labels import (
    are_empty,
    encode_groups,
    encode_users_labels,
    normalised,
    one_label_each,
    without_placeholder,
)
from replication.corpora.formats.matrix import check_held, checked
from replication.corpora.formats.splits import split_masks
from replication.corpora.leaks import leak_notes
from replication.corpora.matrix_kind import of_its_kind
from replication.corpora.rows import Rows
from replication.corpora.sampling import check_sample, sampled
from replication.errors import InputError, Quoting
from replication.wording import counted, some_lines


@dataclass(kw_only=True)
class Options:
    """The keys that say what to do with the rows, once they are read."""

    positive: Any = None
    label_separator: str | None = None
    unlabelled: Any = None
    keep_unlabelled: bool | None = None
    group_repeats: bool | None = None
    sample: int | None = None
    matrix: str | None = None
    accept: Any = None
    names_labels: bool = False  # whether the user has said where they are, or how to read them

    def __post_init__(self) -> None:
        for key in ("group_repeats", "keep_unlabelled"):
            if getattr(self, key) not in (None, True, False):
                raise InputError(f"dataset.{key} must be true or false; got {getattr(self, key)!r}.")
        check_sample(self.sample)
        self.accept = accepted(self.accept)


def collection_of(rows: Rows, options: Options, queries: Items, judgements: list[Judgement]) -> Corpus:
    ids, judged = rows.cells["id"], {document for _, document, _ in judgements}
    options = replace(options, keep_unlabelled=True)
    corpus = corpus_of(rows, options, [row for row, name in enumerate(ids) if name in judged])
    assert corpus.originals is not None
    bodies = take(rows.cells["body"], corpus.originals.rows) if "body" in rows.cells else corpus.documents
    return with_queries(corpus, Items(corpus.originals.ids, bodies), queries, judgements)


def corpus_of(rows: Rows, options: Options, judged: list[int] | None = None) -> Corpus:
    """In a collection, which has `judged` rows, empty documents stay: a judgement may name them."""
    notes, positive = list(rows.notes), _positive(rows, options.positive)
    are_optional = options.keep_unlabelled and not options.names_labels and "label" in rows.cells
    try:
        labels = _labels(rows, options, positive, notes)
        complete = _complete_rows(rows, None if options.keep_unlabelled else labels, judged is not None, notes)
        kept = sampled(complete, options.sample, judged or [], notes).tolist()
        y, classes = encode_users_labels(_at(labels, kept), positive, notes)
        if are_optional and len(classes) == len(kept) > 2:
            raise InputError("No two documents have the same label.")
    except InputError as error:
        if not are_optional:
            raise
        return corpus_of(_without_labels(rows, error), options, judged)
    corpus = Corpus(_documents(rows, kept, options, notes), y, classes, notes=notes, layout=rows.layout)
    corpus.sampled_from = len(complete) if len(kept) < len(complete) else 0
    corpus.originals = Originals(kept, _at(rows.cells["id"], kept) if "id" in rows.cells else kept, classes)
    if rows.is_from_file:
        corpus.places = Places(_at(rows.places.files, kept), _at(rows.places.lines, kept))
    if "group" in rows.cells:
        corpus.groups = encode_groups(_at(rows.cells["group"], kept))
    if "split" in rows.cells:
        parts = [normalised(name) for name in _at(rows.cells["split"], kept)]
        key = "dataset.split" if rows.is_from_file else "split"
        key = f"In the sample, {key}" if corpus.sampled_from else key
        corpus.official_test, corpus.official_validation = split_masks(parts, key)
    keeps_split = SPLIT_COPIES in options.accept or judged is not None
    corpus = with_copies_on_one_side(corpus, options.group_repeats, keeps_split)
    names = None if isinstance(rows.content, list) else rows.content.names
    corpus.notes += leak_notes(corpus, labels, names, is_file=rows.is_from_file)
    return corpus


def _at(values: Sequence[Any], rows: list[int]) -> list[Any]:
    return [values[row] for row in rows]


def _positive(rows: Rows, positive: Any) -> Any:
    """The name of the class, if it is given by the number that the file stores."""
    names = rows.class_names
    is_code = type(positive) is int and 0 <= positive < len(names) and str(positive) not in names
    return names[positive] if is_code else positive


def _labels(rows: Rows, options: Options, positive: Any, notes: list[str]) -> list[str]:
    if "label" not in rows.cells:
        return [""] * len(rows)
    # Only a file has to join a row's labels into one text.
    labels = one_label_each(rows.cells["label"], options.label_separator, positive, notes if rows.is_from_file else [])
    return without_placeholder(labels, options.unlabelled)


def _without_labels(rows: Rows, problem: InputError) -> Rows:
    """Labels that were neither needed nor asked for must not stop a run."""
    subject = "The file's labels are" if rows.layout.label is None else f"The column {rows.layout.label!r} is"
    note = Quoting(f"{subject} not used, since the values do not work as classes.", str(problem))
    cells = {role: values for role, values in rows.cells.items() if role != "label"}
    return replace(rows, cells=cells, notes=[*rows.notes, note])


def _complete_rows(rows: Rows, needed_labels: list[str] | None, keeps_empty: bool, notes: list[str]) -> np.ndarray:
    lacks = {} if keeps_empty else {"text" if isinstance(rows.content, list) else "vector": rows.missing}
    if needed_labels is not None:
        lacks["label"] = are_empty(needed_labels)
    is_kept = np.ones(len(rows), bool)
    for role, is_lacking in lacks.items():
        if lacking := rows.names_of(is_kept & is_lacking):
            offer = " To fit the reducer on them too, set dataset.keep_unlabelled=true." if role == "label" else ""
            notes.append(f"Left out {counted(len(lacking), 'row')} without a {role}: {some_lines(lacking)}.{offer}")
            is_kept &= ~is_lacking
    if not is_kept.any():
        raise InputError(f"No row has a {' and a '.join(lacks)}. Check dataset.text= and dataset.label=.")
    return np.flatnonzero(is_kept)


def _documents(rows: Rows, kept: list[int], options: Options, notes: list[str]) -> list[str] | Vectors:
    if isinstance(rows.content, list):
        return take(rows.content, kept)
    values, origin = rows.content.values, rows.places.files[0] if rows.is_from_file else "The matrix"
    if isinstance(values, np.memmap):
        check_held(origin, len(kept), values.shape[1])  # several files, or the judged rows, may add up to too many
    numbers = replace(rows.content, values=checked(take(values, kept), origin))
    return of_its_kind(numbers, options.matrix, notes, is_file=rows.is_from_file)
