"""A folder of class folders."""

from replication.corpora.formats.table import Source, Table
from replication.errors import InputError
from replication.io import files

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx", "icon\r")


def read_class_folders(source: Source) -> Table:
    """A subfolder per class, with a file per document at any depth."""
    found = sorted(path.relative_to(source.path) for top in source.path.iterdir() for path in (top, *top.glob("**/*")))
    hidden = [p for p in found if any(part.startswith(".") or part.lower() in _SYSTEM_FILES for part in p.parts)]
    visible = [path for path in sorted(set(found) - set(hidden)) if (source.path / path).is_file()]
    documents = [path for path in visible if len(path.parts) > 1]
    if not documents:
        raise InputError(f"{source.path} has no subfolders with files. Make one per class, or name a file in it.")
    files.check_limit(source.path, len(documents), files.MAX_ROWS, "files")
    files.check_limit(source.path, sum((source.path / p).stat().st_size for p in documents), files.MAX_BYTES, "bytes")
    notes = [f"Skipped {loose} file(s) outside the class folders."] if (loose := len(visible) - len(documents)) else []
    rows, size = [], 0
    for path in documents:
        rows.append([files.read_text(source.path / path, source.encoding, notes).strip(), path.parts[0]])
        size += len(rows[-1][0])
        files.check_limit(source.path, size, files.MAX_BYTES, "bytes once unpacked")
    return Table(["text", "label"], list(enumerate(rows, 1)), notes)
