"""A folder of class folders, or of train and test folders that hold them."""

import os
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from replication.corpora.corpus import listing
from replication.corpora.formats.source import Source
from replication.corpora.formats.splits import TRAIN, are_parts, part_named
from replication.corpora.formats.table import Table, table_of_rows
from replication.errors import WARNING, InputError
from replication.io import files
from replication.wording import counted

_NO_DOCUMENT = "If it holds the vectors or the table, name it with dataset.path=. Otherwise move it out of the folder."


def read_class_folders(source: Source) -> Table:
    """Each file is a document. It may be at any depth inside its class folder."""
    files.check_rows(source.path, _visible_files(source.path, []))
    notes = source.notes
    visible = sorted(Path(name).relative_to(source.path) for name in _visible_files(source.path, notes))
    if is_split := source.has_labels and _is_split(source.path, visible, notes):
        documents = [path for path in visible if len(path.parts) > 2]
    else:
        documents = [path for path in visible if len(path.parts) > 1 or not source.must_hold_labels]
    if not documents:
        raise InputError(f"{source.path} has no subfolders with files. Make one per class, or name a file in it.")
    files.check_limit(source.path, sum((source.path / p).stat().st_size for p in documents), files.MAX_BYTES, "bytes")
    for size in accumulate(files.unpacked_size(source.path / path) for path in documents):
        files.check_limit(source.path, size, files.MAX_BYTES, "bytes once unpacked")
    if outside := len(visible) - len(documents):
        notes.append(f"Skipped {counted(outside, 'file')} outside the class folders.")
    rows = []
    for path in documents:
        files.refuse_binary(source.path / path, source.keys.encoding, _NO_DOCUMENT)
        text = files.read_text(source.path / path, source.keys.encoding, notes)
        label = path.parts[1 if is_split else 0] if len(path.parts) > 1 else ""
        rows.append([text, label, path.as_posix(), path.parts[0]])
    header = ["text", "label", "file", "split"] if is_split else ["text", "label", "file"]
    table = table_of_rows(header, list(enumerate(rows, 1)))
    for column in table.columns:
        column.role = column.name
    return table


def _is_split(folder: Path, visible: list[Path], notes: list[str]) -> bool:
    tops = sorted({path.parts[0] for path in visible if len(path.parts) > 1})
    with_classes = {path.parts[0] for path in visible if len(path.parts) > 2}
    if not (training := [name for name in tops if part_named(name) == TRAIN and name in with_classes]):
        return False
    if are_parts(tops) and with_classes == set(tops):
        return True
    advice = f"set dataset.path={folder / training[0]}, and name any labelled test folder with dataset.test=."
    if all(map(part_named, tops)):
        raise InputError(
            f"{folder} holds {listing(tops)}, which are not train and test folders of classes. Instead, {advice}"
        )
    notes.append(f"{WARNING}the folder {training[0]!r} counts as a class. If this is a split, {advice}")
    return False


def _visible_files(folder: Path | str, notes: list[str], depth: int = 0) -> Iterator[str]:
    """A class folder may be a link. Links to folders below it are not followed, since they may loop."""
    may_hold_classes = depth == 0 or (depth == 1 and part_named(Path(folder).name) is not None)
    with os.scandir(folder) as entries:
        for entry in entries:
            if files.is_hidden(entry.name):
                continue
            if entry.is_dir(follow_symlinks=may_hold_classes):
                try:
                    yield from _visible_files(entry.path, notes, depth + 1)
                except PermissionError:
                    notes.append(f"Skipped the folder {entry.name!r}, which you have no permission to read.")
            elif entry.is_file():
                yield entry.path
