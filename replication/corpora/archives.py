"""Finding, downloading and streaming the archives of the published corpora."""

import gzip
import hashlib
import io
import os
import sys
import tarfile
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from replication.errors import InputError
from replication.io import storage

MAX_UNPACKED_BYTES = 2 * 2**30
ATTEMPTS = 3
Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Archive:
    name: str
    sources: dict[str, str | None]  # each URL with its SHA-256, since a mirror may pack the same content differently


def corpora_folder() -> Path:
    return Path(os.environ.get("FUZZYLASH_DATA") or platformdirs.user_cache_path("fuzzylash")).expanduser()


def locate(archive: Archive) -> Path:
    """The file's path. It is downloaded if it is missing.

    A local tar archive may have been repacked, so its reader checks the document counts instead of the hash.
    """
    path = corpora_folder() / archive.name
    if path.is_file():
        if not path.name.endswith(".tar.gz") and _sha256(path) not in archive.sources.values():
            raise InputError(f"{path} is not the published file: its SHA-256 differs. Delete it to download it again.")
        return path
    problems = []
    for url, sha256 in archive.sources.items():
        try:
            _download(url, sha256, path)
            return path
        except (OSError, ValueError) as error:
            problems.append(f"  {url}\n    {_reason(error)}")
    raise InputError(
        f"{archive.name} is missing and could not be downloaded. Get it from\n" + "\n".join(problems) + "\n"
        f"and put it in {path.parent} without unpacking it. To use another folder, set FUZZYLASH_DATA."
    )


def members(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content, without unpacking to disk."""
    unpacked = 0
    try:
        with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                unpacked += member.size
                if unpacked > MAX_UNPACKED_BYTES:
                    raise InputError(f"{path} unpacks to more than {MAX_UNPACKED_BYTES / 2**30:g} GiB.")
                if member.isfile() and (file := tar.extractfile(member)):
                    yield member.name, file.read()
            stream.read(2**20)  # gzip checks its CRC at the end
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is truncated or damaged ({error}). Delete it to download it again.") from error


def parsed_once(parse: Callable[[Path], Parsed], path: Path) -> Parsed:
    """Cached, since a sweep over topics or samples reads one archive many times. Do not modify the result."""
    status = path.stat()
    return _parsed(parse, path, (status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=2)
def _parsed(parse: Callable[[Path], Any], path: Path, version: tuple[int, int]) -> Any:
    return parse(path)


def expect(path: Path, what: str, found: int, expected: int) -> None:
    if found != expected:
        raise InputError(
            f"{path} differs from the published corpus: the number of {what} is {found:,}, not {expected:,}. "
            "Delete it to download it again."
        )


def _download(url: str, sha256: str | None, path: Path) -> None:
    import pooch
    import requests

    download = pooch.HTTPDownloader(progressbar=True, timeout=(5, 30), chunk_size=2**16)
    print(f"Downloading {url}", file=sys.stderr)
    for attempt in range(1, ATTEMPTS + 1):
        try:
            content = io.BytesIO()
            download(url, content, pooch=None)
            with storage.replacing(path) as temporary:
                temporary.write_bytes(content.getvalue())
                if sha256 is None:
                    for _ in members(temporary):  # reading it to the end checks gzip's own checksum
                        pass
                elif _sha256(temporary) != sha256:
                    raise ValueError("The SHA-256 differs.")
            return
        except (ValueError, requests.RequestException) as error:
            # Waiting again for a host that never answered would only delay the advice.
            if attempt == ATTEMPTS or isinstance(error, requests.ConnectTimeout | requests.exceptions.SSLError):
                raise
            time.sleep(0.3 * attempt)


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _reason(error: Exception) -> str:
    import requests

    if isinstance(error, requests.exceptions.SSLError):
        return f"(the TLS connection failed; behind a proxy, set REQUESTS_CA_BUNDLE: {error})"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "(no connection)"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "(the download was cut off)"
    return f"({error})" if isinstance(error, OSError) else "(the download was corrupt: its checksum is wrong)"
