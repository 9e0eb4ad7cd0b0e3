"""A user's file as bytes or text, within stated limits."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bs4.dammit import UnicodeDammit

from replication.errors import InputError

MAX_BYTES = 2**30  # after decompression
MAX_ROWS = 5_000_000
MAX_COLUMNS = 10_000_000


def check_limit(path: Path | str, found: int, limit: int, unit: str) -> None:
    if found > limit:
        raise InputError(f"{path} holds more than the limit of {limit:,} {unit}. Use a sample of it.")


def read_bytes(path: Path) -> bytes:
    """The content, unpacked if it is gzipped."""
    check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")
    data = path.read_bytes()
    if not data.startswith(b"\x1f\x8b"):
        return data
    chunks = []
    with readable_as(path, "gzip"), gzip.open(io.BytesIO(data)) as stream:
        while chunk := stream.read(2**24):
            chunks.append(chunk)
            check_limit(path, stream.tell(), MAX_BYTES, "bytes once unpacked")
    return b"".join(chunks)


def read_zip(path: Path, kind: str) -> io.BytesIO:
    """A file in a format that is a zip archive inside."""
    stream = io.BytesIO(read_bytes(path))
    with readable_as(path, kind), zipfile.ZipFile(stream) as archive:
        check_limit(path, sum(member.file_size for member in archive.infolist()), MAX_BYTES, "bytes once unpacked")
    stream.seek(0)
    return stream


def read_text(path: Path, encoding: str | None = None, notes: list[str] | None = None) -> str:
    """The text, with \\n for every line ending."""
    if not (data := read_bytes(path)):
        return ""
    if encoding:
        try:
            text = data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{path} cannot be read with dataset.encoding={encoding}: {error}") from error
    else:
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
        text = decoded.unicode_markup or ""
        note = f"Text that is not UTF-8 was read as {decoded.original_encoding}; dataset.encoding= changes that."
        if notes is not None and note not in notes and decoded.original_encoding in ("windows-1252", "latin-1"):
            notes.append(note)
    if text.count("\0") > len(text) / 100:
        raise InputError(f"{path} is not text. If it is UTF-16 without a mark, set dataset.encoding=utf-16-le.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def readable_as(path: Path, kind: str) -> Iterator[None]:
    """Turn the many errors by which libraries reject a file into one that names it."""
    try:
        yield
    except InputError:
        raise
    except (
        OSError,
        ValueError,
        LookupError,
        EOFError,
        OverflowError,
        SyntaxError,
        MemoryError,
        zlib.error,
        zipfile.BadZipFile,
    ) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"{path} is truncated, damaged or not {kind} ({reason}). Save or copy it again.") from error
