"""A folder of class folders."""

import os
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from replication.corpora.formats.table import Source, Table
from replication.errors import InputError
from replication.io import files

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx", "icon\r")


def read_class_folders(source: Source) -> Table:
    """A subfolder per class, with a file per document at any depth."""
    files.check_rows(source.path, _visible_files(source.path, []))
    notes: list[str] = []
    visible = sorted(Path(name).relative_to(source.path) for name in _visible_files(source.path, notes))
    documents = [path for path in visible if len(path.parts) > 1]
    if not documents:
        raise InputError(f"{source.path} has no subfolders with files. Make one per class, or name a file in it.")
    files.check_limit(source.path, sum((source.path / p).stat().st_size for p in documents), files.MAX_BYTES, "bytes")
    for size in accumulate(files.unpacked_size(source.path / path) for path in documents):
        files.check_limit(source.path, size, files.MAX_BYTES, "bytes once unpacked")
    if loose := len(visible) - len(documents):
        notes.append(f"Skipped {loose} file(s) outside the class folders.")
    rows = [[files.read_text(source.path / path, source.encoding, notes).strip(), path.parts[0]] for path in documents]
    return Table(["text", "label"], list(enumerate(rows, 1)), notes)


def _visible_files(folder: Path | str, notes: list[str], is_top: bool = True) -> Iterator[str]:
    """A class folder may be a link. Links to folders below it are not followed, since they may loop."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name.lower() in _SYSTEM_FILES:
                continue
            if entry.is_dir(follow_symlinks=is_top):
                try:
                    yield from _visible_files(entry.path, notes, is_top=False)
                except PermissionError:
                    notes.append(f"Skipped the folder {entry.name!r}, which you may not read.")
            elif entry.is_file():
                yield entry.path
