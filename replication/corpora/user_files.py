"""Reading all the files of a user's documents, with their files of labels and ids, and joining their rows."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from replication.corpora.columns import Columns, named
from replication.corpora.corpus import Places
from replication.corpora.formats import names, readers
from replication.corpora.formats.matrix import Numbers, aligned, stacked
from replication.corpora.formats.numpy_files import read_npy_values
from replication.corpora.formats.source import Keys, Source, as_list, existing
from replication.corpora.formats.splits import TEST, TRAIN, VALIDATION
from replication.corpora.formats.table import Kind
from replication.corpora.part_files import part_files
from replication.corpora.rows import Rows
from replication.corpora.unused import unused_notes
from replication.corpora.user_file import NoRowsError, cells_of, check_count, read_file, reading
from replication.errors import InputError
from replication.io import files
from replication.wording import counted

_OWN_SPLIT = "{} has a split of its own, and dataset.test names another. Use one of them."


def read_rows(source: Source, test: str | None = None) -> Rows:
    """The path may be a folder of tables. Each later file is read as the first was."""
    notes: list[str] = []
    parts = _files(source.path, test, notes)
    has_labels = source.has_labels and source.keys.labels is None
    sources = [replace(source, path=path, has_labels=has_labels, notes=[]) for path, _ in parts]
    formats = list(map(readers.format_of, sources))
    readers.check_keys(sources[0], formats)
    read: list[tuple[Rows, str | None]] = []
    for one, file_format, (_, part) in zip(sources, formats, parts, strict=True):
        if read:
            one.like = read[0][0].layout
            one.likely_headerless = all(map(str.isdecimal, one.like.text or one.like.features or ["name"]))
        try:
            read.append((read_file(one, file_format), part))
        except NoRowsError:
            if part is not None or (not read and one is sources[-1]):  # Spark writes some shards without rows
                raise
    if test is not None and "split" in read[0][0].cells:
        raise InputError(_OWN_SPLIT.format(source.path))
    rows = _joined(read, source)
    for role, paths in (("label", as_list(source.keys.labels)), ("id", as_list(source.keys.ids))):
        values = [_values(existing(path, f"{role}s"), role, source.keys, notes) for path in paths]
        if len(values) == len(read):
            for (of_file, _), of_values in zip(read, values, strict=True):
                check_count(source, of_file, len(of_values), role)
        if values:
            rows.cells[role] = [value for of_file in values for value in of_file]
            check_count(source, rows, len(rows.cells[role]), role)
    if source.keys.first_id is not None:
        rows.cells["id"] = [str(source.keys.first_id + row) for row in range(len(rows))]
    rows.notes += notes
    return rows


def _files(path: Path, test: str | None, notes: list[str]) -> list[tuple[Path, str | None]]:
    """The files and, if they make a split, the part that each belongs to."""
    found = part_files(path) or [(path, None)]
    parts = {part for _, part in found}
    if test is not None:
        if len(parts) > 1:
            raise InputError(_OWN_SPLIT.format(path))
        location = existing(test, "test")
        tests = part_files(location) or [(location, None)]
        return [*((file, TRAIN) for file, _ in found), *((file, TEST) for file, _ in tests)]
    if parts == {TRAIN, VALIDATION}:
        notes.append("There is no test file, so the validation file is the test set.")
        return [(file, TRAIN if part == TRAIN else TEST) for file, part in found]
    return found if len(parts) > 1 else [(file, None) for file, _ in found]


def _joined(read: list[tuple[Rows, str | None]], source: Source) -> Rows:
    every = [rows for rows, _ in read]
    first, *later = every
    files.check_limit(source.path, sum(map(len, every)), files.MAX_ROWS, "rows")
    if len({type(rows.content) for rows in every}) > 1:
        raise InputError("One of the files holds texts, and another a matrix.")
    for rows in later if source.must_hold_labels and source.keys.labels is None else ():
        if not any(rows.cells["label"]):
            raise InputError(
                f"{rows.places.files[0]} has no labels. For such a file, use fuzzylash export and predict."
            )
    content = first.content
    if isinstance(content, list):
        content = [text for rows in every for text in rows.documents]
    elif source.has_labels or later:  # new data is aligned with the model by its caller
        content = _stacked(every, content)
    if not later:
        return replace(first, content=content)
    cells = {role: [cell for rows in every for cell in rows.cells.get(role, [""] * len(rows))] for role in first.cells}
    if read[0][1] is not None and "split" not in cells:
        cells["split"] = [str(part) for rows, part in read for _ in range(len(rows))]
    paths = [path for rows in every for path in rows.places.files]
    places = Places(paths, [line for rows in every for line in rows.places.lines])
    notes = [first.notes[0], f"With {counted(len(later), 'more file')}, there are {counted(len(paths), 'row')}."]
    for note in dict.fromkeys(note for rows in every for note in rows.notes[1:]):
        if not any(told.startswith(note) for told in first.notes if told != note):  # the first file's may add advice
            notes.append(note)
    return replace(first, content=content, cells=cells, places=places, notes=notes)


def _stacked(every: list[Rows], first: Numbers) -> Numbers:
    """SVMlight's columns start at 1 unless some row has a column 0."""
    parts = [(rows.content, rows.places.files[0]) for rows in every if isinstance(rows.content, Numbers)]
    layout, width = every[0].layout, first.values.shape[1]
    if first.is_open_ended:
        layout.first_index = int(not any((part.values[:, :1] != 0).sum() for part, _ in parts))
        width = max(part.values.shape[1] for part, _ in parts) - layout.first_index
    values = stacked([aligned(part, path, layout, width) for part, path in parts])
    return replace(first, values=values, is_open_ended=False, missing=np.concatenate([rows.missing for rows in every]))


def _values(path: Path, role: str, keys: Keys, notes: list[str]) -> list[str]:
    """The labels or the ids in a file: its lines, its only column, or the column with a usual name."""
    advice = f"Save the {role}s one per line, or with np.save as a .npy file."
    if path.is_dir():
        raise InputError(f"{path} is a folder. {advice}")
    source = Source(path, Keys(encoding=keys.encoding), likely_headerless=True, notes=notes)
    usual = names.LABEL if role == "label" else names.ID
    name = files.unpacked_name(path).lower()
    if not name.endswith((".npy", ".parquet", ".xlsx")):
        files.refuse_binary(path, keys.encoding, advice)
    if name.endswith((".npy", ".parquet", ".xlsx", ".json", ".jsonl")):
        file_format = readers.format_of(source)
    else:
        first_line = files.first_bytes(path).decode("utf-8-sig", "replace").splitlines()[:1]
        cells = {names.plain_name(cell.strip('"')) for line in first_line for cell in re.split("[,;\t]", line)}
        file_format = readers.DELIMITED if cells & (usual - {"y"}) else readers.LINES
    with reading(source):
        table = read_npy_values(source) if file_format is readers.NPY else file_format.read(source)
        columns = Columns(table, source)
        indexes = [column for column in table.columns if column.is_index and role == "id"]
        single = columns.of_kind(Kind.WORDS, Kind.NUMBERS, Kind.ENCODED, Kind.PROSE, nested=False)
        found = table.columns if len(table.columns) == 1 else named(single, usual) or indexes
        if len(found) != 1:
            raise columns.refusal(f"It is not clear which column of {path} holds the {role}s. Name it {role}.")
        columns.take(role, found)
        notes += [f"{path.name}: {role} from {found[0].name!r}.", *unused_notes(columns)] if columns.free else []
        return cells_of(columns, role, found[0])
