"""A user's own corpus. docs/your-corpus.md lists the formats and the keys."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from replication.corpora.collection import Items, with_queries
from replication.corpora.copies import SPLIT_COPIES, with_copies_on_one_side
from replication.corpora.corpus import Corpus, Originals, Places, Vectors, take
from replication.corpora.flaws import accepted
from replication.corpora.formats.judgements import read_judgements
from replication.corpora.formats.labels import (
    are_empty,
    complete_rows,
    encode_groups,
    encode_users_labels,
    normalised,
    one_label_each,
    without_placeholder,
)
from replication.corpora.formats.matrix import checked
from replication.corpora.formats.numpy_files import check_held
from replication.corpora.formats.splits import split_masks
from replication.corpora.formats.table import Keys
from replication.corpora.joining import read_rows
from replication.corpora.leaks import leak_notes
from replication.corpora.matrix_kind import of_its_kind
from replication.corpora.sampling import check_sample, sampled
from replication.corpora.search_files import collection_files, items_of, read_queries
from replication.corpora.user_file import Rows, existing
from replication.errors import InputError, Quoting
from replication.io.files import MAX_ROWS, LimitError

_WITHOUT_LABELS = "If there are no labels, use task=neighbours or experiment=shrink, which need none."


class NoLabelsError(InputError):
    """No labels were found in a file that can be read without them."""


@dataclass
class _Request:
    """The keys that say what to do with the rows, once they are read."""

    positive: Any
    separator: str | None
    group_repeats: bool | None
    sample: int | None
    needs_labels: bool
    names_labels: bool  # whether any key speaks of the labels
    unlabelled: Any
    matrix: str | None
    accept: list[str]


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
    unlabelled: Any = None,
    matrix: str | None = None,
    accept: Any = None,
) -> Corpus:
    """`name` only labels figures and tables. It does not affect what is read."""
    for key, value in (("group_repeats", group_repeats), ("keep_unlabelled", keep_unlabelled)):
        if value not in (None, True, False):
            raise InputError(f"dataset.{key} must be true or false; got {value!r}.")
    check_sample(sample)
    keys = Keys(text, label, labels, group, split, id, format, encoding, sheet, delimiter, quote, header, ignore)
    keys.vectors, keys.ids = vectors, ids
    path, queries, judgements = collection_files(existing(path, "path"), queries, judgements)
    names_labels = any(key is not None for key in (label, labels, positive, label_separator))
    needs_labels, held_rows = not keep_unlabelled and queries is None, sample or MAX_ROWS
    request = _Request(
        positive,
        label_separator,
        group_repeats,
        sample,
        needs_labels,
        names_labels,
        unlabelled,
        matrix,
        accepted(accept),
    )
    if queries is not None:
        rows = read_rows(path, test, keys, needs_labels=False, is_search=True, held_rows=held_rows)
        return _collection(rows, queries, judgements, keys, request)
    try:
        return _corpus(read_rows(path, test, keys, needs_labels, is_search=False, held_rows=held_rows), request)
    except InputError as error:
        may_lack_labels = needs_labels and not names_labels and not isinstance(error, LimitError)
        if may_lack_labels and _reads_without_labels(path, test, keys, request):
            raise NoLabelsError(f"{error}\n{_WITHOUT_LABELS}") from error
        raise


def _reads_without_labels(path: str, test: str | None, keys: Keys, request: _Request) -> bool:
    with suppress(InputError):
        rows = read_rows(path, test, keys, needs_labels=False, is_search=False, held_rows=request.sample or MAX_ROWS)
        return not _corpus(rows, replace(request, needs_labels=False)).classes
    return False


def every_row(path: str, **settings: Any) -> Rows:
    """All documents of the user's files, in file order: no sample, no queries, and no row left out.

    It takes the keys of `load_custom`, and ignores any others. In the result, with n rows:

    - `content` is a list of n texts, or `Numbers` whose `values` is an array or a CSR array with n rows. The array of
      a .npy file is memory-mapped and read-only, in the file's own type and byte order.
    - `missing` is a boolean array of n, true for a row without a text or a vector. Its content is "" or zeros.
    - `cells["id"]` is a list of n strings, if the rows have ids.
    - `places.lines` has the line of each row. Those of a matrix count from 1.

    Of several files, the training rows come first and the test rows last.
    `Corpus.originals.rows` are positions among these rows.
    """
    keys = Keys(**{key.name: settings.get(key.name) for key in fields(Keys)})
    path, queries, _ = collection_files(existing(path, "path"), settings.get("queries"), settings.get("judgements"))
    if not settings.get("keep_unlabelled") and queries is None:
        try:  # as load_custom does, so that a column of labels is never taken for a feature
            return read_rows(path, settings.get("test"), keys, needs_labels=True, is_search=False)
        except LimitError:
            raise
        except InputError:
            pass
    return read_rows(path, settings.get("test"), keys, needs_labels=False, is_search=queries is not None)


def _collection(rows: Rows, queries: str, judgements: str | None, keys: Keys, request: _Request) -> Corpus:
    graded = read_judgements(existing(judgements, "judgements"), keys.encoding, rows.notes)
    asked = read_queries(existing(queries, "queries"), keys, rows.layout)
    judged, ids = {document for _, document, _ in graded}, rows.cells["id"]
    corpus = _corpus(rows, request, [row for row, name in enumerate(ids) if name in judged])
    corpus.notes += asked.notes
    assert corpus.originals is not None
    bodies = take(rows.cells["body"], corpus.originals.rows) if "body" in rows.cells else corpus.documents
    return with_queries(corpus, Items(corpus.originals.ids, bodies), items_of(asked), graded)


def _corpus(rows: Rows, request: _Request, judged: list[int] | None = None) -> Corpus:
    """In a collection, which has `judged` rows, empty documents stay: a judgement may name them."""
    notes, content = list(rows.notes), rows.content
    positive, labels = _positive(rows, request.positive), [""] * len(rows.places.lines)
    try:
        if "label" in rows.cells:
            labels = one_label_each(rows.cells["label"], request.separator, positive, notes)
            labels = without_placeholder(labels, request.unlabelled)
    except InputError as error:
        return _without_labels(rows, request, judged, error)
    lacks = {"text" if isinstance(content, list) else "vector": rows.missing} if judged is None else {}
    lacks |= {"label": are_empty(labels)} if request.needs_labels else {}
    complete = complete_rows(lacks, rows.places.names(), notes)
    kept = sampled(complete, request.sample, judged or [], notes).tolist()

    def of_kept(values: Sequence[Any]) -> list[Any]:
        return [values[i] for i in kept]

    try:
        y, classes = encode_users_labels(of_kept(labels), positive, notes)
        if len(classes) == len(kept) > 2 and not (request.needs_labels or request.names_labels):
            raise InputError("No two documents have the same label.")
    except InputError as error:
        return _without_labels(rows, request, judged, error)
    documents = _documents(rows, kept)
    if not isinstance(documents, list):
        documents = of_its_kind(documents, request.matrix, notes)
    corpus = Corpus(documents, y, classes, notes=notes, layout=rows.layout)
    corpus.sampled_from = len(complete) if len(kept) < len(complete) else 0
    corpus.originals = Originals(kept, of_kept(rows.cells["id"]) if "id" in rows.cells else kept, corpus.classes)
    corpus.places = Places(of_kept(rows.places.files), of_kept(rows.places.lines))
    if "group" in rows.cells:
        corpus.groups = encode_groups(of_kept(rows.cells["group"]))
    if "split" in rows.cells:
        parts = [normalised(name) for name in of_kept(rows.cells["split"])]
        key = "In the sample, dataset.split" if corpus.sampled_from else "dataset.split"
        corpus.official_test, corpus.official_validation = split_masks(parts, key)
    keeps_split = SPLIT_COPIES in request.accept or judged is not None
    corpus = with_copies_on_one_side(corpus, request.group_repeats, keeps_split)
    corpus.notes += leak_notes(corpus, labels, rows.layout.features, is_file=True)
    return corpus


def _without_labels(rows: Rows, request: _Request, judged: list[int] | None, problem: InputError) -> Corpus:
    """Labels that were neither needed nor asked for must not stop a run."""
    if request.needs_labels or request.names_labels:
        raise problem
    subject = "The file's labels are" if rows.layout.label is None else f"The column {rows.layout.label!r} is"
    note = Quoting(f"{subject} not used, since the values do not work as classes.", str(problem))
    cells = {role: own for role, own in rows.cells.items() if role != "label"}
    return _corpus(replace(rows, cells=cells, notes=[*rows.notes, note]), request, judged)


def _positive(rows: Rows, positive: Any) -> Any:
    """The name of the class, if it is given by the number that the file stores."""
    codes = rows.label_codes
    is_code = type(positive) is int and 0 <= positive < len(codes) and str(positive) not in codes
    return codes[positive] if is_code else positive


def _documents(rows: Rows, kept: list[int]) -> list[str] | Vectors:
    if isinstance(rows.content, list):
        return take(rows.content, kept)
    values, path = rows.content.values, rows.places.files[0]
    if isinstance(values, np.memmap):
        check_held(path, len(kept), values.shape[1])  # several files, or the judged rows, may add up to too many
    return checked(take(values, kept), path) if isinstance(values, np.ndarray) else take(values, kept)
