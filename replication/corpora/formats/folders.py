"""A folder of class folders, or of train and test folders that hold them."""

import os
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from replication.corpora.corpus import listing
from replication.corpora.formats.splits import are_parts, part_named
from replication.corpora.formats.table import Source, Table
from replication.errors import InputError
from replication.io import files

_UNLABELLED = ("unsup", "unsupervised", "unlabeled", "unlabelled")


def read_class_folders(source: Source) -> Table:
    """A file per document, at any depth below its class."""
    files.check_rows(source.path, _visible_files(source.path, []))
    notes: list[str] = []
    visible = sorted(Path(name).relative_to(source.path) for name in _visible_files(source.path, notes))
    parts = {path.parts[0] for path in visible if len(path.parts) > 2 and part_named(path.parts[0])}
    is_split = are_parts(parts) and source.has_labels
    if is_split:
        documents = [path for path in visible if len(path.parts) > 2 and path.parts[0] in parts]
    else:
        documents = [path for path in visible if len(path.parts) > 1 or not source.has_labels]
    if not documents:
        raise InputError(f"{source.path} has no subfolders with files. Make one per class, or name a file in it.")
    files.check_limit(source.path, sum((source.path / p).stat().st_size for p in documents), files.MAX_BYTES, "bytes")
    for size in accumulate(files.unpacked_size(source.path / path) for path in documents):
        files.check_limit(source.path, size, files.MAX_BYTES, "bytes once unpacked")
    if loose := len(visible) - len(documents):
        notes.append(f"Skipped {loose} file(s) outside the class folders.")
    rows = []
    for path in documents:
        text = files.read_text(source.path / path, source.encoding, notes).strip()
        rows.append([text, path.parts[1 if is_split else 0], path.as_posix(), path.parts[0]])
    if unlabelled := sorted({row[1] for row in rows if row[1].lower() in _UNLABELLED}):
        notes.append(f"The folder {listing(unlabelled)} counts as a class. If it is unlabelled, move it away.")
    header = ["text", "label", "file", "split"] if is_split else ["text", "label", "file"]
    return Table(header, list(enumerate(rows, 1)), notes, roles={role: j for j, role in enumerate(header)})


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
                    notes.append(f"Skipped the folder {entry.name!r}, which you may not read.")
            elif entry.is_file():
                yield entry.path
