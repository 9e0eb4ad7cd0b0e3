"""Which column is the text, the vectors, the label or the id.

A key decides first, then the format, the training file and a usual name. Content decides only for a single candidate.
"""

import re

from replication.corpora.columns import Columns, named
from replication.corpora.corpus import listing
from replication.corpora.formats import names
from replication.corpora.formats.cells import as_text, is_fraction
from replication.corpora.formats.source import Source, as_list
from replication.corpora.formats.table import Column, Kind, Table
from replication.corpora.formats.vector_cells import are_vectors
from replication.errors import WARNING, InputError
from replication.wording import as_override

WIDE = 8  # so many numeric columns are a matrix, whatever is beside them
_SHORTEST_RUN = 10  # so many consecutive whole numbers in a column must be row numbers
_TEXTS = (Kind.PROSE, Kind.WORDS)
_SINGLE_VALUES = (*_TEXTS, Kind.NUMBERS, Kind.ENCODED)


def roles_of(table: Table, source: Source) -> Columns:
    columns = with_stated_roles(table, source)
    _as_in_training(columns)
    has_ids = "id" in columns.taken or source.keys.ids is not None or source.keys.first_id is not None
    if not (has_ids or source.must_hold_labels):
        _choose_id(columns)
    if source.has_labels and not source.needs_labels and source.like.is_blank:
        usual = named(columns.of_kind(*_SINGLE_VALUES, nested=False), names.LABEL)
        columns.choose("label", [column for column in usual if not _has_fractions(column)][:1])
    if not {"text", "vectors"} & columns.taken.keys():
        _choose_documents(columns)
    if source.must_hold_labels:
        _choose_label(columns)
    if source.is_for_search and source.keys.text is None and named(columns.taken.get("text", []), names.TEXT):
        columns.choose("title", named(columns.of_kind(*_SINGLE_VALUES, nested=False), {"title"}))
    if "query" in columns.taken:
        columns.choose("grade", named(columns.of_kind(*_SINGLE_VALUES), names.GRADE))
    for column in columns.taken.get("text", []):
        _check_text(columns, column, is_stated=source.keys.text is not None)
    return columns


def with_stated_roles(table: Table, source: Source) -> Columns:
    """With the roles that the keys give, and those that the format defines."""
    columns, keys = Columns(table, source), source.keys
    columns.take("text", [columns.stated("text", name) for name in as_list(keys.text)])
    for role in ("label", "group", "split", "id", "query", "document", "grade"):
        if getattr(keys, role) is not None:
            columns.take(role, [columns.stated(role, getattr(keys, role))])
    # A test file need not have the columns that are left out of the training file.
    ignored = [name for name in as_list(keys.ignore) if source.like.is_blank or columns.matching(name)]
    columns.take("ignore", [columns.stated("ignore", name) for name in ignored])
    if keys.vectors is not None:
        columns.take("vectors", columns.stated_vectors(keys.vectors))
    for first, second in (("text", "label"), ("text", "ignore"), ("label", "ignore")):
        if set(columns.taken.get(first, [])) & set(columns.taken.get(second, [])):
            raise InputError(f"dataset.{first} and dataset.{second} name the same column.")
    defined = ["text", "vectors"] if keys.text is None and keys.vectors is None else []
    for role in [*defined, "label", "split"] if source.has_labels else defined:
        found = [column for column in columns.free if column.role == role]
        columns.choose(role, [column for column in found if source.needs_labels or column.kind is not Kind.OBJECTS])
    return columns


def _as_in_training(columns: Columns) -> None:
    source, like = columns.source, columns.source.like
    if source.has_labels and like.label is not None:
        columns.choose("label", columns.matching(like.label))
        if source.needs_labels and "label" not in columns.taken:
            raise columns.refusal(
                f"{source.path} lacks the label column {like.label!r}. For a file without labels, use fuzzylash "
                "export and then fuzzylash predict."
            )
    if like.id is not None and source.keys.ids is None:
        columns.choose("id", columns.matching(like.id))
    if {"text", "vectors"} & columns.taken.keys():
        return
    wanted = like.text or as_list(like.vectors) or like.features or []
    by_name = {column.name: [column] for column in columns.free}
    found = [column for name in wanted for column in by_name.get(name) or columns.matching(name)[: len(like.text)]]
    # Without a header, a column's number does not carry over to a file that may lack the labels.
    if len(found) == len(wanted) and (columns.table.has_header or (source.has_labels and like.text) or like.text[1:]):
        columns.take("text" if like.text else "vectors", found)
    elif len(like.text) > 1:
        raise columns.refusal(f"{source.path} lacks one of {listing(like.text)}. Name its texts with dataset.text=.")


def _choose_id(columns: Columns) -> None:
    single = columns.of_kind(*_SINGLE_VALUES, nested=False)
    unique = [column for column in single if _is_id(column) and _share_distinct(column) == 1]
    indexes = [column for column in unique if column.is_index or column.word in names.INDEX]
    repeating = [column for column in named(single, names.ID) if _is_id(column)]
    by_name = [column for column in unique if column not in indexes]
    candidates = [named(unique, {"customid"}), named(unique, names.ID), repeating, by_name]
    indexes = [column for column in indexes if not _counts_from(column, 0)]
    if not columns.source.is_for_search:  # no score depends on the ids
        columns.choose("id", *(found[:1] for found in [*candidates, indexes]))
        return
    words = [column for column in single if " " not in "".join(as_text(column.sample)) and not _has_fractions(column)]
    if named(indexes, names.INDEX):  # it may only be what is left of the row numbers
        indexes += [column for column in words if column not in indexes and _share_distinct(column) == 1]
    is_all_numbers = len(columns.of_kind(Kind.NUMBERS)) == len(columns.free)
    if not (columns.table.has_header or (is_all_numbers and not columns.taken)) and len(columns.table.columns) > 1:
        indexes = words[:1]  # as in MS MARCO
    columns.choose("id", *map(_without_copies, candidates), indexes)


def _without_copies(columns: list[Column]) -> list[Column]:
    return [column for column in columns if column is next(other for other in columns if other.cells == column.cells)]


def _choose_documents(columns: Columns) -> None:
    source = columns.source
    _refuse_empty(columns, "text", names.TEXT)
    for nested in (False, True):
        if not source.like.is_matrix and _choose_text(columns, nested):
            return _check_substitute(columns)
        vectors = [column for column in columns.of_kind(Kind.VECTORS, nested=nested) if column.word not in names.LABEL]
        if columns.choose("vectors", named(vectors, names.VECTORS | names.MATRIX), vectors):
            return None
    in_lists = [column for column in columns.free if column.list_path and column.kind is Kind.VECTORS]
    if columns.choose("vectors", in_lists):
        return None
    numbers = [column for column in columns.of_kind(Kind.NUMBERS, nested=False) if not names_rows(column)]
    words = [column for column in columns.of_kind(*_TEXTS, nested=False) if not _is_id(column)]
    if len(numbers) > 1 and not source.like.text:
        return _choose_numbers(columns, numbers, [column for column in words if not names_rows(column)])
    if source.like.is_matrix and _choose_text(columns, nested=False):
        return None  # its caller says that a matrix was wanted
    for column in named(columns.free, names.TEXT) + columns.of_kind(Kind.ENCODED):
        _check_text(columns, column, is_stated=False)
    is_alone = not source.must_hold_labels and not any(column.is_nested for column in columns.free)
    columns.choose("text", words if is_alone else [], is_needed=True, advice="For vectors, use dataset.vectors=.")
    return _check_substitute(columns)


def _choose_text(columns: Columns, nested: bool) -> bool:
    source = columns.source
    usual = [column for column in named(columns.of_kind(*_TEXTS, nested=nested), names.TEXT) if _has_words(column)]
    prose = columns.of_kind(Kind.PROSE, nested=nested)
    if nested:  # any object may have a field of such a name
        usual = list(dict.fromkeys(usual + prose))
    questions = named(columns.of_kind(*_TEXTS, nested=nested), names.QUERY)
    if source.is_for_search and not source.has_labels:
        return columns.choose("text", usual, questions, prose)
    answers = named(prose, names.ANSWER)
    if answers and named(prose, names.QUERY) and not (usual or source.needs_labels or source.is_for_search):
        columns.choose("query", questions)
    if "query" in columns.taken:
        return columns.choose("text", answers if nested else usual, answers, columns.of_kind(Kind.PROSE, nested=nested))
    several = as_override("dataset.text", [column.name for column in (usual or prose)[:3]])
    return columns.choose("text", usual, prose, advice=f"To join several: {several}.")


def _choose_numbers(columns: Columns, numbers: list[Column], words: list[Column]) -> None:
    """A column of words is the label before one named "class" or "label", which may be the counts of that term."""
    source = columns.source
    if source.must_hold_labels:
        repeating = [column for column in words if _share_distinct(column) < 1]
        few = [column for column in numbers if not _has_fractions(column) and has_few_values(column)]
        candidates = named(words, names.LABEL), repeating, named(numbers, names.LABEL), few
        columns.choose("label", *candidates, is_needed=True, advice="Or give a file of labels with dataset.labels=.")
    label = columns.taken.get("label", [])
    if len(numbers) < WIDE and not source.like.is_matrix and (others := [one for one in words if one not in label]):
        vectors = as_override("dataset.vectors", [column.name for column in numbers if column not in label])
        raise columns.unclear("text", others, f"If the numbers are the documents, set {vectors}.")
    columns.take("vectors", [column for column in numbers if column not in label])


def _choose_label(columns: Columns) -> None:
    if "label" in columns.taken:
        return
    _refuse_empty(columns, "label", names.LABEL)
    top = [column for column in columns.free if not column.is_nested and column.kind not in (Kind.EMPTY, Kind.OBJECTS)]
    arrays = named(columns.of_kind(Kind.OBJECTS), names.LABEL)
    others = [column for column in top if column.kind is not Kind.VECTORS and not _is_id(column)]
    if any(column.is_nested for column in columns.taken.get("text", [])):
        others = []  # in the export of a labelling tool, they are only its own remarks
    if not columns.choose("label", named(top, names.LABEL), arrays):
        advice = "Or give a file of labels with dataset.labels=."
        columns.choose("label", list(filter(has_few_values, others)), others, is_needed=True, advice=advice)


def _refuse_empty(columns: Columns, role: str, words: set[str]) -> None:
    usual = [column for column in named(columns.free, words) if not column.is_nested]
    if usual and all(column.kind is Kind.EMPTY for column in usual) and not columns.of_kind(Kind.VECTORS):
        raise columns.refusal(f"The column {usual[0].name!r} is empty. Name the {role} with dataset.{role}=.")


def _check_text(columns: Columns, column: Column, is_stated: bool) -> None:
    """With a key, the digits of a column may be its text, and lists of whole numbers the ids of its words."""
    keys, subject = columns.source.keys, f"The column {column.name!r} of {columns.source.path.name}"
    if are_vectors(column.sample, with_whole_numbers=False):
        key = as_override("dataset.vectors", [column.name])
        advice = "Save them as one matrix with np.save." if column.role else f"Read it with {key}."
        raise InputError(f"{subject} holds rows of numbers, not texts. {advice}")
    if column.kind is Kind.ENCODED:
        raise InputError(
            f"{subject} holds bytes, base64 or lines of numbers, not texts. If they are vectors, decode them and use "
            "np.save. For OpenAI's base64: np.frombuffer(base64.b64decode(text), '<f4')."
        )
    if column.sample and not (is_stated or keys.format == "lines" or _has_words(column)):
        raise columns.refusal(
            f"{subject} holds no words. If its digits are the text, set {as_override('dataset.text', [column.name])} "
            "and tokens=sklearn."
        )


def _check_substitute(columns: Columns) -> None:
    """If the training file's text column is missing here, never use another named column without saying so."""
    source, [column] = columns.source, columns.taken["text"]
    if all(map(str.isdecimal, source.like.text)) or column.name.isdecimal() or column.word == "text":
        return
    problem = f"{source.path.name} lacks the column {source.like.text[0]!r}, which held the training texts."
    if not source.has_labels and any(other.word not in names.INDEX for other in set(columns.table.columns) - {column}):
        raise columns.refusal(f"{problem} Name its text column with dataset.text=.")
    source.notes.append(f"{WARNING}{problem} Its column {column.name!r} is read instead.")


def names_rows(column: Column) -> bool:
    """Such a column is no feature: in a sorted file, it would give the labels away."""
    if _is_id(column) or names.ROW_NAME.fullmatch(column.word):
        return _share_distinct(column) > 0.9
    return len(column.values) >= _SHORTEST_RUN and (_counts_from(column, 0) or _counts_from(column, 1))


def has_few_values(column: Column) -> bool:
    return len(set(column.cells) - {""}) > 1 and _share_distinct(column) <= 0.5


def _is_id(column: Column) -> bool:
    """The name alone is not enough: "id" may be a term, and "class_id" the label."""
    has_name = column.is_index or column.word in names.ID | names.INDEX or names.ENDS_IN_ID.search(column.name)
    return bool(has_name) and _share_distinct(column) > 0.5


def _share_distinct(column: Column) -> float:
    filled = list(filter(None, column.cells))
    return len(set(filled)) / max(len(filled), 1)


def _counts_from(column: Column, first: int) -> bool:
    if not all(cell.isdecimal() for cell in as_text(column.sample[:_SHORTEST_RUN])):
        return False
    expected = list(map(str, range(first, first + len(column.values))))
    is_index = column.is_index or column.word in names.INDEX  # one in another order is no longer the row numbers
    return column.cells == expected if is_index else set(column.cells) == set(expected)


def _has_fractions(column: Column) -> bool:
    return any(map(is_fraction, as_text(column.sample)))


def _has_words(column: Column) -> bool:
    return any(re.search(r"[^\W\d_]", re.sub(r"\d[eE][-+]?\d", "", cell)) for cell in as_text(column.sample))
