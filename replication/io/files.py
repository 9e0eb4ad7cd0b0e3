"""Reading a user's file as bytes or text: unpacking it, decoding it, and enforcing the size limits."""

import bz2
import gzip
import io
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from bs4.dammit import EncodingDetector, UnicodeDammit

from replication.errors import InputError, Quoting, first_line
from replication.io import binary
from replication.wording import counted

MAX_BYTES = 2**30  # after decompression
MAX_ROWS = 5_000_000
MAX_LINES = 100_000_000
MAX_COLUMNS = 10_000_000
CHUNK = 2**20
PACKED = (".gz", ".bz2", ".xz", ".zip")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx", "icon\r")
# Chosen by a file's first bytes, not its suffix: a browser may unpack a download and keep its name.
_UNPACKERS: dict[bytes, tuple[str, Any]] = {
    rb"\x1f\x8b": ("gzip", gzip.open),
    rb"BZh\d1AY&SY": ("bzip2", bz2.open),
    rb"\xfd7zXZ": ("xz", lzma.open),
}


class LimitError(InputError):
    """The input is larger than we accept."""


def check_limit(path: Path | str, found: int, limit: int, unit: str) -> None:
    if found > limit:
        raise LimitError(f"{path} holds more than the limit of {limit:,} {unit}. Save a part of it, and use that.")


def check_rows(path: Path, rows: Iterable[object]) -> None:
    """Check the row limit without keeping the rows in memory."""
    check_limit(path, sum(1 for _ in islice(rows, MAX_ROWS + 1)), MAX_ROWS, "rows")


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """A stream of the content, decompressed if necessary."""
    check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")
    with path.open("rb") as file:
        if path.suffix.lower() == ".zip":
            with readable_as(path, "zip"), zipfile.ZipFile(file) as archive, archive.open(_member(path)) as stream:
                yield stream
            return
        for start, (kind, unpack) in _UNPACKERS.items():
            if re.match(start, file.peek(10)):
                with readable_as(path, kind), unpack(file) as stream:
                    yield stream
                return
        yield file


def first_bytes(path: Path) -> bytes:
    """Enough to recognise the format. The file may be of any size, unless it is packed."""
    with path.open("rb") as file:
        if not _is_packed(path, file):
            return file.read(binary.START)
    with opened(path) as stream:
        return stream.read(binary.START)


def _is_packed(path: Path, file: io.BufferedReader) -> bool:
    return path.suffix.lower() == ".zip" or any(re.match(start, file.peek(10)) for start in _UNPACKERS)


def refuse_binary(path: Path, encoding: str | None, advice: str) -> None:
    """For a file that is to be read as text."""
    start = first_bytes(path)
    if binary.foreign_kind(start) or binary.own_format(start) or (encoding is None and binary.is_binary(start)):
        raise InputError(f"{path} is a binary file, not text. {advice}")


def unpacked_name(path: Path) -> str:
    if path.suffix.lower() == ".zip":
        return Path(_member(path).filename).name
    return path.stem if path.suffix.lower() in PACKED else path.name


def _member(path: Path) -> zipfile.ZipInfo:
    with readable_as(path, "zip"), zipfile.ZipFile(path) as archive:
        members = [one for one in archive.infolist() if not any(map(is_hidden, one.filename.split("/")))]
    members = [one for one in members if not one.is_dir()]
    if len(members) != 1:
        shown = ", ".join(one.filename for one in members[:5])
        raise InputError(
            f"{path} holds {counted(len(members), 'file')} ({shown}). Unpack it, and name a file or folder in it."
        )
    if members[0].flag_bits & 1:
        raise InputError(f"{path} needs a password. Unpack it first.")
    return members[0]


def chunks(path: Path) -> Iterator[bytes]:
    with opened(path) as stream:
        for chunk in iter(partial(stream.read, CHUNK), b""):
            check_limit(path, stream.tell(), MAX_BYTES, "bytes once unpacked")
            yield chunk


def unpacked_size(path: Path) -> int:
    return sum(map(len, chunks(path)))


def may_have_too_many_rows(path: Path) -> bool:
    """Whether it has more lines than a corpus may have rows. Only then need a reader count its rows first."""
    feeds = returns = 0
    for chunk in chunks(path):
        feeds, returns = feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
        check_limit(path, max(feeds, returns), MAX_LINES, "lines")
    return feeds + returns >= MAX_ROWS


@contextmanager
def opened_for_scan(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """A text stream for counting rows or recognising a format. Only its ASCII characters are sure to be right."""
    with opened(path) as stream:
        _, marked = EncodingDetector.strip_byte_order_mark(stream.peek(4)[:4])
        try:
            text = io.TextIOWrapper(stream, encoding or marked or "latin-1", errors="replace")
        except LookupError as error:
            raise InputError(f"{path} cannot be read with dataset.encoding={encoding}: {error}") from error
        yield text


def nonempty_lines(text: IO[str]) -> Iterator[str]:
    """The non-empty lines, without line endings. It reads in chunks, since a file may hold millions of empty ones."""
    while chunk := text.read(CHUNK) + text.readline():
        yield from filter(None, chunk.split("\n"))


def check_lines(path: Path, encoding: str | None = None, comments: tuple[str, ...] = ()) -> None:
    """Check the row limit of a format with a row per line. `comments` are the prefixes of lines to skip."""
    if may_have_too_many_rows(path):
        with opened_for_scan(path, encoding) as text:
            lines = filter(None, map(str.strip, nonempty_lines(text)))
            check_rows(path, (line for line in lines if not line.startswith(comments)))


def read_bytes(path: Path) -> bytes:
    size = unpacked_size(path)  # checked first, so that a file over the limit is never loaded
    with opened(path) as stream:
        return stream.read(size)


@contextmanager
def opened_seekable(path: Path) -> Iterator[IO[bytes]]:
    """A stream with fast seeks, for a format that is read from its end. A packed file is unpacked to disk first."""
    with opened(path) as stream, tempfile.TemporaryFile() as unpacked:
        if not isinstance(stream, io.BufferedReader):
            unpacked.writelines(chunks(path))
            unpacked.seek(0)
            stream = unpacked
        yield stream


@contextmanager
def opened_mappable(path: Path) -> Iterator[IO[bytes]]:
    """A file on disk, to be memory-mapped. It may be of any size, unless it has to be unpacked first."""
    with path.open("rb") as file:
        if not _is_packed(path, file):
            yield file
            return
    with opened_seekable(path) as stream:
        yield stream


@contextmanager
def opened_zip(path: Path, kind: str) -> Iterator[IO[bytes]]:
    """A stream of a file whose format is a zip archive, such as xlsx or npz, after checking its unpacked size."""
    with opened_seekable(path) as stream, readable_as(path, kind):
        with zipfile.ZipFile(stream) as archive:
            check_limit(path, sum(member.file_size for member in archive.infolist()), MAX_BYTES, "bytes once unpacked")
        stream.seek(0)
        yield stream


def read_text(path: Path, encoding: str | None = None, notes: list[str] | None = None) -> str:
    """The text, with \\n for every line ending."""
    if not (data := read_bytes(path)):
        return ""
    if encoding:
        try:
            text = data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            lines_before = data.count(b"\n", 0, getattr(error, "start", 0))
            place = f"{path}, line {lines_before + 1}," if isinstance(error, UnicodeError) else path
            raise InputError(f"{place} cannot be read with dataset.encoding={encoding}: {error}") from error
    else:
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
        text = decoded.unicode_markup or ""
        if notes is not None and decoded.original_encoding in ("windows-1252", "latin-1"):
            _note_encoding(text, decoded.original_encoding, notes)
    if text.count("\0") > len(text) / 100:
        if likely := binary.unmarked_encoding(data[: binary.START]):
            kind = likely[:6].upper()
            raise InputError(f"{path} looks like {kind} without a byte-order mark. Set dataset.encoding={likely}.")
        raise InputError(f"{path} is {binary.foreign_kind(data[: binary.START]) or 'not text.'}")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _note_encoding(text: str, encoding: str, notes: list[str]) -> None:
    note = f"Text that is not UTF-8 was read as {encoding}. If that garbles it, set dataset.encoding=."
    if not any(earlier.startswith(note) for earlier in notes):
        strange = re.finditer(r"[^\s,;]{0,12}[^\0-\x7f].{0,20}", text)
        notes.append(Quoting(note, "It now reads: " + " … ".join(found[0] for found in islice(strange, 3))))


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
        NotImplementedError,
        lzma.LZMAError,
        zlib.error,
        zipfile.BadZipFile,
    ) as error:
        reason = first_line(error)[:200]
        raise InputError(f"{path} is truncated, damaged or not {kind} ({reason}). Save or copy it again.") from error
