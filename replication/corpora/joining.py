"""Reading all the files of a user's documents, and joining their rows."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from replication.corpora.corpus import Layout, Places
from replication.corpora.formats.matrix import aligned, checked, stacked
from replication.corpora.formats.splits import TEST, TRAIN, VALIDATION
from replication.corpora.formats.table import Keys, Numbers
from replication.corpora.part_files import part_files
from replication.corpora.search_files import SearchFile
from replication.corpora.user_file import Rows, UserFile, check_keys, existing
from replication.errors import InputError
from replication.wording import counted


def read_rows(path: str, test: str | None, keys: Keys, needs_labels: bool, is_search: bool, held_rows: int = 0) -> Rows:
    """`held_rows` is the most that the caller will copy into memory, so that too many are refused at once."""
    if is_search and test is not None:
        raise InputError("dataset.test does not go with dataset.queries. Put all documents in one file.")
    notes: list[str] = []
    paths, parts = _files(path, test, notes)
    label_files, id_files = (_one_each(keys, key, len(paths)) for key in ("labels", "ids"))
    own_keys = [replace(keys, labels=labels, ids=ids) for labels, ids in zip(label_files, id_files, strict=True)]

    def file_at(at: int, like: Layout | None = None) -> UserFile:
        pair = paths[at], own_keys[at]
        file = SearchFile(*pair, like=like) if is_search else UserFile(*pair, like=like, needs_labels=needs_labels)
        file.source.held_rows = held_rows
        return file

    given = [file_at(at) for at in range(len(paths))]
    check_keys(keys, given)
    first = given[0].read()
    if test is not None and "split" in first.cells:
        raise InputError(f"{path} has a split of its own, and dataset.test names another. Use one of them.")
    read = [first, *(file_at(at, first.layout).read() for at in range(1, len(paths)))]
    for rows, own_path in zip(read[1:], paths[1:], strict=True):
        if needs_labels and not any(rows.cells.get("label", [])):
            name = "dataset.test" if test is not None else own_path
            other = "" if test is not None else " Name the labelled files with dataset.path= and dataset.test=."
            raise InputError(
                f"{name} has no labels.{other} For such a file, use fuzzylash export and fuzzylash predict."
            )
    joined = _joined(read, parts) if len(read) > 1 else first
    joined.notes += notes
    matrices = [(own, rows.content) for own, rows in zip(paths, read, strict=True) if isinstance(rows.content, Numbers)]
    return _stacked(joined, matrices) if matrices else joined


def _files(path: str, test: str | None, notes: list[str]) -> tuple[list[Path], list[str]]:
    """The files and, if they make a split, the part that each belongs to."""
    found = part_files(location := existing(path, "path")) or [(location, None)]
    paths, parts = [file for file, _ in found], [part or TRAIN for _, part in found]
    if test is not None:
        if len(set(parts)) > 1:
            raise InputError(f"{path} has a split of its own, and dataset.test names another. Use one of them.")
        location = existing(test, "test")
        tests = [file for file, _ in part_files(location)] or [location]
        return paths + tests, [TRAIN] * len(paths) + [TEST] * len(tests)
    if set(parts) == {TRAIN, VALIDATION}:
        notes.append("There is no test file, so the validation file is the test set.")
        parts = [TEST if part == VALIDATION else part for part in parts]
    return paths, parts if len(set(parts)) > 1 else []


def _one_each(keys: Keys, key: str, count: int) -> list[Any]:
    if (given := getattr(keys, key)) is None:
        return [None] * count
    if len(listed := given if isinstance(given, list) else [given]) != count:
        raise InputError(
            f"Give dataset.{key} one file for each file of documents. With dataset.test, that is two: "
            f"'dataset.{key}=[TRAIN,TEST]'."
        )
    return listed


def _joined(read: list[Rows], parts: list[str]) -> Rows:
    """Matrices are not joined here: the content is then still the first file's."""
    if len({type(rows.content) for rows in read}) > 1:
        raise InputError("One of dataset.path and dataset.test holds texts, and the other a matrix.")
    sizes = [len(rows.places.lines) for rows in read]
    cells = {
        role: [cell for rows, size in zip(read, sizes, strict=True) for cell in rows.cells.get(role, [""] * size)]
        for role in read[0].cells
    }
    if parts and "split" not in cells:
        cells["split"] = [part for part, size in zip(parts, sizes, strict=True) for _ in range(size)]
    places = Places([file for r in read for file in r.places.files], [line for r in read for line in r.places.lines])
    notes = list(dict.fromkeys(note for rows in read for note in rows.notes))
    texts = [text for rows in read if isinstance(rows.content, list) for text in rows.content]
    return replace(read[0], content=texts or read[0].content, cells=cells, places=places, notes=notes)


def _stacked(rows: Rows, matrices: list[tuple[Path, Numbers]]) -> Rows:
    """The rows with these matrices as their content. SVMlight's columns start at 1 unless some row has a column 0."""
    parts = [part for _, part in matrices]
    width = parts[0].values.shape[1]
    if parts[0].is_open_ended:
        rows.layout.first_index = int(not any((part.values[:, :1] != 0).sum() for part in parts))
        width = max(part.values.shape[1] for part in parts) - rows.layout.first_index
    values = stacked([aligned(part, path, rows.layout, width) for path, part in matrices])
    values = values if isinstance(values, np.ndarray) else checked(values, matrices[-1][0])
    missing = [np.zeros(part.values.shape[0], bool) if part.missing is None else part.missing for part in parts]
    shape = f"a matrix of {counted(values.shape[0], 'row')} and {counted(width, 'column')}"
    notes = [rows.notes[0].replace(": a matrix", f": {shape}", 1), *rows.notes[1:]]
    return replace(rows, content=Numbers(values, missing=np.concatenate(missing)), notes=notes)
