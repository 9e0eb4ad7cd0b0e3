"""Reading one of the user's files, and giving its columns their roles: text, label, group, split and id."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from replication.corpora.corpus import Layout, Places, listing
from replication.corpora.formats import columns, numeric_columns, readers, vector_columns
from replication.corpora.formats.labels import are_empty, normalised
from replication.corpora.formats.matrix import check_label_count
from replication.corpora.formats.splits import as_parts
from replication.corpora.formats.table import Keys, Nested, Numbers, Source, Table, as_text, is_number, plain_name
from replication.corpora.formats.value_files import read_values
from replication.errors import QUOTING, WARNING, InputError
from replication.io.files import LimitError

_ID_NAMES = (*columns.ID_NAMES, "ids", "file", "", "unnamed: 0")  # the last two are pandas' index


@dataclass
class Rows:
    """What was read from a file, before its labels are checked and its incomplete rows are left out."""

    content: list[str] | Numbers
    cells: dict[str, list[str]]  # by role: label, group, split and id, where the file has them
    places: Places
    layout: Layout
    label_codes: list[str]  # the labels that the file stores as 0, 1, …
    notes: list[str]

    @property
    def missing(self) -> np.ndarray:
        """For each row, whether it has no text or no vector. Its content is then "" or zeros."""
        if isinstance(self.content, list):
            return are_empty(self.content)
        return np.zeros(len(self.places.lines), bool) if self.content.missing is None else self.content.missing


class UserFile:
    def __init__(
        self, path: Path, keys: Keys, like: Layout | None = None, has_labels: bool = True, needs_labels: bool = True
    ) -> None:
        """`like` is the layout of the training file. `has_labels` is false for a file that is to be labelled.

        Without `needs_labels`, labels are read only if a key, the format or a column's usual name says where they are.
        """
        self.path, self.keys, self.like, self.has_labels = path, keys, like or Layout(), has_labels
        asked = [*keys.text_columns, keys.label, keys.group, keys.split, keys.id, *self.like.text, self.like.id]
        plain = {plain_name(name) for name in (*asked, *keys.ignored_columns) if name is not None}
        vectors = self.like.vectors if keys.vectors is None else str(keys.vectors)
        names = columns.TEXT_NAMES | columns.LABEL_NAMES | columns.VECTOR_NAMES | plain
        names |= set() if vectors is None else {plain_name(vectors)}
        holds_labels = has_labels and keys.labels is None
        self.source = Source(**vars(keys), path=path, names=names, asked=plain, has_labels=holds_labels)
        self.source.needs_labels = needs_labels or keys.label is not None
        self.source.vector_column = vectors
        self.format = readers.format_of(self.source, keys.format)
        if keys.header is None and all(map(str.isdecimal, [*self.like.text, self.like.label or ""])) and has_labels:
            self.source.likely_headerless = True

    def accepts(self, key: str) -> bool:
        return key in self.format.keys or (key == "encoding" and (self.keys.labels, self.keys.ids) != (None, None))

    def read(self) -> Rows:
        try:
            return self._rows()
        except InputError as error:
            if self.source.caveat:
                raise InputError(f"{self.path}: {self.source.caveat}\n{error}") from error
            raise

    def _rows(self) -> Rows:
        table = self._table()
        if not table.lines:
            raise InputError(f"{self.path} has no rows of data.")
        width, chosen = len(table.header), self._stated_columns(table)
        ignored = self._ignored_columns(table)
        stated = [*chosen.values(), *ignored]
        held = vector_columns.with_vector_cells(table, [*stated, *table.roles.values()])
        vectors = self._vector_columns(table, held, stated)
        texts = [] if vectors else self._text_columns(table, [*stated, *held])
        for index in texts if "text" not in table.roles else ():
            vector_columns.refuse_as_text(table, index)
        if self.source.has_labels and "label" not in (*chosen, *table.cells):
            used = [*texts, *vectors, *held, *stated]
            if self.source.needs_labels:
                chosen["label"] = self._label_column(
                    table, texts or vectors, used, width if texts else len(table.header)
                )
            elif named := self._optional_label_columns(table, used, is_matrix=not (texts or vectors)):
                chosen["label"] = named[0]
        if chosen.get("label") in texts:
            raise InputError("dataset.text and dataset.label name the same column.")
        if needed := [table.header[j] for j in ignored if j in texts or j == chosen.get("label")]:
            raise InputError(f"dataset.ignore leaves out {listing(needed)}, which is needed as the text or the label.")
        for role, index in [*(("text", index) for index in texts), *chosen.items()]:
            _refuse_nested(table, role, index)
        taken = [*texts, *held, *chosen.values(), *ignored]
        headings = {role: table.header[index] for role, index in chosen.items()}
        layout = Layout([table.header[j] for j in texts], headings.get("label"), headings.get("id"))
        content: list[str] | Numbers
        if texts:
            content = [
                "\n".join(filter(None, map(_joined_text, parts)))
                for parts in zip(*map(table.column, texts), strict=True)
            ]
            found = f"text from {' and '.join(map(repr, layout.text))}"
        elif vectors:
            content, names = vector_columns.vectors_in(table, vectors, self.source), [table.header[j] for j in vectors]
            layout.features, layout.vectors, layout.is_matrix = content.names, None if names[1:] else names[0], True
            found = f"a matrix from {names[0]!r}" + (f" to {names[-1]!r}" if names[1:] else "")
        else:
            content = numeric_columns.numbers_of(
                table, [*taken, *table.roles.values()], self.source, self.like.features
            )
            layout.features, layout.is_matrix, found = content.names, True, "a matrix"
            if unused := [table.header[j] for j in numeric_columns.row_names(table, taken)]:
                self.source.notes.append(f"Left out {listing(unused)}: row names or numbers are not features.")
        cells = table.cells | {role: table.column(index) for role, index in chosen.items()}
        if "split" in cells and self.keys.split is not None:
            cells["split"] = as_parts(str(self.keys.split), cells["split"], self.source.notes)
        roles = [f"{role} from {name!r}" for role, name in headings.items() if self.format.has_columns]
        for role, file in (("label", self.keys.labels), ("id", self.keys.ids)):
            if file is not None:
                cells[role] = self._from_file(role, existing(file, f"{role}s"), content)
        notes = [f"{self.path.name}: {', '.join([found, *roles])}.", *self.source.notes]
        if texts and self.has_labels and not self.like.text:
            notes += columns.other_candidates(table, [*taken, *table.roles.values()], self._guessed_roles(chosen))
            notes += vector_columns.offer(table, held, taken)
        if "text" in table.roles or not self.format.has_columns:  # we made these names up, so do not record them
            layout.text, layout.label = [], None
        return Rows(content, cells, self._places(table), layout, table.codes.get(chosen.get("label", -1), []), notes)

    def _table(self) -> Table:
        try:
            return self.format.read(self.source)
        except InputError as error:
            if self.keys.format is None and readers.is_unknown(self.path) and not isinstance(error, LimitError):
                raise InputError(f"{error}\n{readers.unknown_format(self.path)}") from error
            raise

    def _stated_columns(self, table: Table) -> dict[str, int]:
        """By role, the columns that a key names or that the format defines."""
        fixed = ("label", "split") if self.source.has_labels else ()
        chosen = {role: table.roles[role] for role in fixed if role in table.roles}
        for role in ("label", "group", "split", "id"):
            if (name := getattr(self.keys, role)) is not None and self.format.has_columns and self.accepts(role):
                chosen[role] = columns.named_column(table, role, name)
        if not (self.has_labels and self.source.needs_labels) and "id" not in chosen:
            names = [*filter(None, [self.like.id]), *(["id", "file"] if self.source.needs_labels else _ID_NAMES)]
            found = [j for name in names for j in columns.columns_named(table, name) if j not in chosen.values()]
            if not self.source.needs_labels:  # in a matrix of counts, "id" may be a term
                found = [j for j in found if len(set(table.column(j))) > len(table.rows) / 2]
                found += [table.roles["index"]] if "index" in table.roles else []
            chosen |= {"id": found[0]} if found else {}
        return chosen

    def _ignored_columns(self, table: Table) -> list[int]:
        """A test file need not have the columns that are left out of the training file."""
        found = []
        for name in self.keys.ignored_columns if self.accepts("ignore") else []:
            if not (matches := columns.columns_named(table, name)) and self.like == Layout():
                raise InputError(f"dataset.ignore={name} is not a column. {columns.describe_columns(table)}")
            found += matches
        if found:
            self.source.notes.append(f"Left out {listing([table.header[j] for j in found])}, as dataset.ignore asks.")
        return found

    def _vector_columns(self, table: Table, held: list[int], taken: list[int]) -> list[int]:
        """`held` are the columns with a vector in each cell. Returns none for texts, or for a table of numbers."""
        like = self.like
        if not self.format.has_columns or self.keys.text is not None:
            return []
        if self.keys.vectors is not None:
            return vector_columns.stated_vectors(table, self.keys.vectors, taken)
        if like.vectors and (columns.columns_named(table, like.vectors) or columns.values_at(table, like.vectors)):
            return [columns.named_column(table, "vectors", like.vectors)]
        if like.text or (like.features and set(like.features) <= set(table.header)):
            return []
        has_text = "text" in table.roles or bool(columns.text_candidates(table, [*taken, *held]))
        if has_text and not like.is_matrix:
            return []
        if not held and (paths := vector_columns.nested_vectors(table)):
            has_nested_text = any(
                plain_name(p.rpartition(".")[2]) in columns.TEXT_NAMES for p in columns.paths_in(table)
            )
            if has_nested_text and not like.is_matrix:
                return []
            held = [columns.named_column(table, "vectors", path) for path in paths]
        if len(held) > 1:
            raise InputError(
                f"{listing([table.header[j] for j in held])} each hold vectors. Choose with dataset.vectors=."
            )
        if held and like.vectors:
            self.source.notes.append(f"There is no column {like.vectors!r}, so {table.header[held[0]]!r} is read.")
        series = list(vector_columns.numbered_series(table, taken).values()) if has_text and not like.features else []
        return held or (series[0] if len(series) == 1 else [])

    def _optional_label_columns(self, table: Table, taken: list[int], is_matrix: bool) -> list[int]:
        if self.like != Layout():
            return [] if self.like.label is None else columns.columns_named(table, self.like.label)

        def may_be_labels(cells: list[str]) -> bool:
            if is_matrix and any("." in normalised(cell) and is_number(cell) for cell in cells[:50]):
                return False  # a feature, as in x, y, z
            return not any(isinstance(cell, Nested) and not cell.is_plain_list for cell in cells)

        return [j for j in columns.usually_named(table, columns.LABEL_NAMES, taken) if may_be_labels(table.column(j))]

    def _text_columns(self, table: Table, taken: list[int]) -> list[int]:
        """Returns no columns for a matrix."""
        if not self.format.has_columns or (self.like.features and self.keys.text is None):
            return []
        if self.keys.text_columns:
            return [columns.named_column(table, "text", name) for name in self.keys.text_columns]
        if "text" in table.roles:
            return [table.roles["text"]]
        if self.like.text and (same := self._as_in_training(table)):
            return same
        candidates, needs_label = columns.text_candidates(table, taken), self.source.has_labels and not self.keys.label
        if not candidates and numeric_columns.is_numeric(table, taken, needs_label):
            return []
        guess = columns.text_column(table, candidates, taken, self.source.must_hold_labels)
        self._check_substitute(table, guess)
        return [guess]

    def _check_substitute(self, table: Table, guess: int) -> None:
        """If the training file's text column is missing here, never use another named column without saying so."""
        name = table.header[guess]
        if all(map(str.isdecimal, self.like.text)) or name.isdecimal() or plain_name(name) == "text":
            return
        problem = f"{self.path.name} lacks the column {self.like.text[0]!r}, which held the training texts."
        named = [heading for j, heading in enumerate(table.header) if heading and j not in table.roles.values()]
        if len(named) > 1 and not self.has_labels:
            raise InputError(f"{problem} Name its text column with dataset.text=. {columns.describe_columns(table)}")
        self.source.notes.append(f"{WARNING}{problem} Its column {name!r} is read instead.")

    def _as_in_training(self, table: Table) -> list[int]:
        """The training file's text columns. A column number does not carry over to a file without labels."""
        if not self.source.has_labels and all(map(str.isdecimal, self.like.text)) and len(self.like.text) == 1:
            return []
        try:
            return [columns.named_column(table, "text", name) for name in self.like.text]
        except InputError as error:
            if len(self.like.text) == 1:
                return []
            wanted = " and ".join(map(repr, self.like.text))
            advice = f"Name its text columns with dataset.text=. {columns.describe_columns(table)}"
            raise InputError(f"{self.path} lacks one of the columns {wanted}. {advice}") from error

    def _label_column(self, table: Table, content: list[int], taken: list[int], width: int) -> int:
        """`content` has the texts or vectors. The columns from `width` on were added for dotted paths to texts."""
        if not self.format.has_columns:
            raise InputError(f"{self.path} holds no labels. Give a text or .npy file of them with dataset.labels=.")
        if self.like.label is not None:
            if found := columns.columns_named(table, self.like.label):
                return found[0]
            raise InputError(
                f"{self.path} lacks the label column {self.like.label!r}. {columns.describe_columns(table)} "
                "For a file without labels, use fuzzylash export and then fuzzylash predict."
            )
        if not content:
            return numeric_columns.numeric_label_column(table, taken)
        return columns.label_column(table, taken, has_nested_text=max(content) >= width)

    def _guessed_roles(self, chosen: dict[str, int]) -> list[str]:
        is_open = {"text": self.keys.text is None, "label": self.source.has_labels and self.keys.label is None}
        return [role for role, guessed in (is_open | {"split": "split" not in chosen}).items() if guessed]

    def _from_file(self, role: str, path: Path, content: list[str] | Numbers) -> list[str]:
        values = read_values(path, f"{role}s", self.keys.encoding, self.source.notes)
        shape = (len(content),) if isinstance(content, list) else content.values.shape
        check_label_count(self.path, shape, len(values), self.accepts("header"), role)
        return values

    def _places(self, table: Table) -> Places:
        if "file" in table.roles:
            names = [str(self.path / name) for name in table.column(table.roles["file"])]
            return Places(names, [None] * len(names))
        lines = table.lines
        return Places([str(self.path)] * len(lines), lines)


def existing(path: object, key: str) -> Path:
    location = Path(str(path)).expanduser()
    if not location.exists():
        raise InputError(f"{location} does not exist. Check dataset.{key}=. {QUOTING}")
    return location


def check_keys(keys: Keys, given: list[UserFile]) -> None:
    """Refuse a key that applies to none of the files."""
    if keys.label is not None and keys.labels is not None:
        raise InputError("dataset.label names a column of labels, and dataset.labels a file of them. Give one.")
    if keys.id is not None and keys.ids is not None:
        raise InputError("dataset.id names a column of ids, and dataset.ids a file of them. Give one.")
    if keys.text is not None and keys.vectors is not None:
        raise InputError("dataset.text and dataset.vectors both say what the documents are. Give one.")
    for key in readers.FORMAT_KEYS:
        if getattr(keys, key) is not None and not any(file.accepts(key) for file in given):
            kind, offer = given[0].format.title, ", ".join(given[0].format.keys)
            raise InputError(
                f"dataset.{key} does not apply to {given[0].path}, which is {kind}. These keys apply: {offer}."
            )


def _joined_text(cell: str) -> str:
    """A text may come as a list of its words or sentences."""
    return " ".join(as_text(cell.value)) if isinstance(cell, Nested) else cell


def _refuse_nested(table: Table, role: str, index: int) -> None:
    takes_lists = role in ("text", "label")
    if any(isinstance(cell, Nested) and not (takes_lists and cell.is_plain_list) for cell in table.column(index)):
        raise InputError(
            f"The column {table.header[index]!r} holds lists or objects. Give the dotted path to the {role} "
            f"with dataset.{role}=. {columns.describe_columns(table)}"
        )
