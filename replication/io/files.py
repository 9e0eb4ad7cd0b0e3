"""A user's file as bytes or text, within stated limits."""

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

from replication.errors import InputError, Quoting

MAX_BYTES = 2**30  # after decompression
MAX_ROWS = 5_000_000
MAX_LINES = 100_000_000
MAX_COLUMNS = 10_000_000
CHUNK = 2**20
PACKED = (".gz", ".bz2", ".xz", ".zip")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx", "icon\r")
# By how a file starts, since browsers unpack a download and leave its name.
_UNPACKERS: dict[bytes, tuple[str, Any]] = {
    rb"\x1f\x8b": ("gzip", gzip.open),
    rb"BZh\d1AY&SY": ("bzip2", bz2.open),
    rb"\xfd7zXZ": ("xz", lzma.open),
}


def check_limit(path: Path | str, found: int, limit: int, unit: str) -> None:
    if found > limit:
        raise InputError(f"{path} holds more than the limit of {limit:,} {unit}. Use a sample of it.")


def check_rows(path: Path, rows: Iterable[object]) -> None:
    """Counts them without keeping them, and stops at the limit."""
    check_limit(path, sum(1 for _ in islice(rows, MAX_ROWS + 1)), MAX_ROWS, "rows")


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """A stream of the content, unpacked if it is packed."""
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
        raise InputError(f"{path} holds {len(members):,} files ({shown}). Unpack it, and name a file or folder in it.")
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
def skimmed(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """A stream of text that is good for counting: its ASCII characters are right."""
    with opened(path) as stream:
        _, marked = EncodingDetector.strip_byte_order_mark(stream.peek(4)[:4])
        try:
            text = io.TextIOWrapper(stream, encoding or marked or "latin-1", errors="replace")
        except LookupError as error:
            raise InputError(f"{path} cannot be read with dataset.encoding={encoding}: {error}") from error
        yield text


def filled_lines(text: IO[str]) -> Iterator[str]:
    """Without their ends. Empty ones are dropped in bulk, since a file may hold millions."""
    while chunk := text.read(CHUNK) + text.readline():
        yield from filter(None, chunk.split("\n"))


def check_lines(path: Path, encoding: str | None = None, remarks: tuple[str, ...] = ()) -> None:
    """For a format with a row on each line that is not blank and does not start as one of its `remarks`."""
    if may_have_too_many_rows(path):
        with skimmed(path, encoding) as text:
            lines = filter(None, map(str.strip, filled_lines(text)))
            check_rows(path, (line for line in lines if not line.startswith(remarks)))


def read_bytes(path: Path) -> bytes:
    size = unpacked_size(path)  # first, so that a file past the limit is never held
    with opened(path) as stream:
        return stream.read(size)


@contextmanager
def opened_at_random(path: Path) -> Iterator[IO[bytes]]:
    """For a format that is read from its end, in which an unpacking stream would be slow."""
    with opened(path) as stream, tempfile.TemporaryFile() as unpacked:
        if not isinstance(stream, io.BufferedReader):
            unpacked.writelines(chunks(path))
            unpacked.seek(0)
            stream = unpacked
        yield stream


@contextmanager
def opened_zip(path: Path, kind: str) -> Iterator[IO[bytes]]:
    """A file in a format that is a zip archive inside."""
    with opened_at_random(path) as stream, readable_as(path, kind):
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
        raise InputError(f"{path} is not text. If it is UTF-16 without a mark, set dataset.encoding=utf-16-le.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _note_encoding(text: str, encoding: str, notes: list[str]) -> None:
    note = f"Text that is not UTF-8 was read as {encoding}; if that garbles it, set dataset.encoding=."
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
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"{path} is truncated, damaged or not {kind} ({reason}). Save or copy it again.") from error
