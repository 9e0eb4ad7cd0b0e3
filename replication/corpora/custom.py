"""A user's own corpus. docs/your-corpus.md lists the formats."""

from pathlib import Path
from typing import Any

import numpy as np

from replication.corpora.corpus import Corpus
from replication.corpora.formats import columns
from replication.corpora.formats.folders import read_class_folders
from replication.corpora.formats.labels import complete_rows, encode_groups, encode_users_labels, tidy
from replication.corpora.formats.matrix import checked
from replication.corpora.formats.readers import MATRIX_READERS, TABLE_READERS
from replication.corpora.formats.table import Nested, Source, Table, as_text, plain_name
from replication.errors import QUOTING, InputError
from replication.io import files


def load_custom(
    path: str,
    text: str | None = None,
    label: str | None = None,
    group: str | None = None,
    positive: Any = None,
    labels: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    name: str | None = None,
) -> Corpus:
    """`name` is for figures, and changes nothing that is read."""
    location = _existing(path, "path")
    suffix = Path(location.name.lower().removesuffix(".gz")).suffix
    if suffix in MATRIX_READERS and not location.is_dir():
        if (text, label, group) != (None, None, None):
            raise InputError(f"{location} is a matrix, which has no named columns. Give labels with dataset.labels=.")
        return _from_matrix(location, suffix, labels, positive, encoding)
    reader = read_class_folders if location.is_dir() else TABLE_READERS.get(suffix)
    if reader is None:
        known = ", ".join([*TABLE_READERS, *MATRIX_READERS])
        raise InputError(f"The format of {location} is unknown. Use a folder of class folders, or one of {known}.")
    asked = {"text": text, "label": label, "group": group}
    names = columns.TEXT_NAMES | columns.LABEL_NAMES | {plain_name(n) for n in asked.values() if n is not None}
    return _from_table(reader(Source(location, names, encoding, sheet)), location, asked, positive)


def _existing(path: object, key: str) -> Path:
    location = Path(str(path)).expanduser()
    if not location.exists():
        raise InputError(f"{location} does not exist. Check dataset.{key}=. {QUOTING}")
    return location


def _from_table(table: Table, path: Path, asked: dict[str, str | None], positive: Any) -> Corpus:
    if not table.rows:
        raise InputError(f"{path} has no rows of data.")
    chosen = {role: columns.named_column(table, role, name) for role, name in asked.items() if name is not None}
    for role, find in (("text", columns.text_column), ("label", columns.label_column)):
        if role not in chosen:
            chosen[role] = find(table, set(chosen.values()))
    if chosen["text"] == chosen["label"]:
        raise InputError("dataset.text and dataset.label name the same column.")
    values = {role: table.column(index) for role, index in chosen.items()}
    for role, cells in values.items():
        if any(isinstance(cell, Nested) for cell in cells):
            raise InputError(
                f"The column {table.header[chosen[role]]!r} holds lists or objects. Give each row one {role}."
            )
    labels = [tidy(label) for label in values["label"]]
    found = ", ".join(f"{role} from {table.header[chosen[role]]!r}" for role in asked if role in chosen)
    notes = [f"{path.name}: {found}.", *table.notes]
    kept = complete_rows({"text": values["text"], "label": labels}, [line for line, _ in table.rows], notes)
    y, classes = encode_users_labels([labels[i] for i in kept], positive, notes)
    groups = encode_groups([values["group"][i] for i in kept]) if "group" in values else None
    return Corpus([values["text"][i] for i in kept], y, classes, groups, notes=notes)


def _from_matrix(path: Path, suffix: str, labels_path: str | None, positive: Any, encoding: str | None) -> Corpus:
    matrix, stored = MATRIX_READERS[suffix](path)
    matrix = checked(matrix, path)
    notes = [f"{path.name}: a matrix of {matrix.shape[0]:,} rows and {matrix.shape[1]:,} columns."]
    if labels_path is not None:
        files.check_lines(labels_file := _existing(labels_path, "labels"), encoding)
        labels = files.read_text(labels_file, encoding, notes).rstrip().split("\n")
    elif stored is not None:
        labels = as_text(np.ravel(stored).tolist())
    else:
        raise InputError(f"{path} holds no labels. Give a file with one label per line: dataset.labels=.")
    if len(labels) != matrix.shape[0]:
        raise InputError(
            f"{path} has {matrix.shape[0]:,} rows for {len(labels):,} labels. Give one per row, with no header."
        )
    labels = [tidy(label) for label in labels]
    kept = complete_rows({"label": labels}, list(range(1, len(labels) + 1)), notes)
    return Corpus(matrix[kept], *encode_users_labels([labels[i] for i in kept], positive, notes), notes=notes)
