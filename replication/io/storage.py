"""Files that are whole or absent, checked when read, and free of pickles."""

import io
import json
import os
import shutil
import tempfile
import time
import uuid
import zipfile
import zlib
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import IO, Any

import numpy as np
from filelock import FileLock, Timeout

from replication.errors import InputError

Arrays = dict[str, np.ndarray]
Bundle = tuple[dict[str, Any], Arrays]
_TEMPORARY = f".{'[0-9a-f]' * 32}.tmp"  # the names that `replacing` gives
_ABANDONED_AFTER_SECONDS = 3600


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block succeeds."""
    with _beside(path, f".{uuid.uuid4().hex}.tmp") as temporary:
        yield temporary
        temporary.replace(path)


@contextmanager
def _beside(path: Path, name: str) -> Iterator[Path]:
    """A temporary path in the same folder, which is removed afterwards. An error names `path` instead of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(name)
    try:
        yield temporary
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        with suppress(OSError):  # the folder may be read-only
            temporary.unlink()


def remove_abandoned(folder: Path) -> None:
    """Remove what `replacing` left in a process that was killed."""
    for leftover in folder.glob(_TEMPORARY):
        with suppress(FileNotFoundError):  # another process has just finished it
            if time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                leftover.unlink()


def check_is_new(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists. Choose another --to, or remove it.")


@contextmanager
def creating(path: Path) -> Iterator[IO[bytes]]:
    """A stream that becomes a new file if the block succeeds. It has no name until then, so a kill leaves nothing."""
    with _beside(path, f"{path.name}.unfinished-copy") as whole:
        with tempfile.TemporaryFile(dir=path.parent) as stream:
            yield stream
            stream.seek(0)
            whole.unlink(missing_ok=True)
            with whole.open("xb") as file:
                shutil.copyfileobj(stream, file)
        check_is_new(path)
        whole.rename(path)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def read_json(path: Path) -> Any:
    """None if the file is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def write_bundle(path: Path, bundle: Bundle, compress: bool = False) -> None:
    """JSON and arrays in one npz file. The quickest compression leaves most of the gain of the usual one."""
    with replacing(path) as temporary, temporary.open("wb") as file:
        _write_archive(file, bundle, zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED, level=1)


def bundle_bytes(bundle: Bundle) -> bytes:
    """The content of such a file, compressed. It holds no date, so equal bundles give equal bytes."""
    _write_archive(buffer := io.BytesIO(), bundle, zipfile.ZIP_DEFLATED, level=6)
    return buffer.getvalue()


def _write_archive(file: IO[bytes], bundle: Bundle, compression: int, level: int) -> None:
    meta, arrays = bundle
    with zipfile.ZipFile(file, "w", compression, compresslevel=level) as archive:
        for name, array in {"meta": np.frombuffer(json.dumps(meta).encode(), np.uint8), **arrays}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=array.nbytes > 2**30) as member:
                np.save(member, array)


def read_bundle(path: Path, with_arrays: bool = True) -> Bundle | None:
    """None if the file is missing or damaged. The zip format's checksums notice a changed byte, in any member."""
    try:
        data = path.read_bytes()
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # Python ignores the zip's own count of its members.
            if len(archive.namelist()) != int.from_bytes(data[-12:-10], "little"):
                return None
            if not with_arrays and archive.testzip():
                return None
            names = archive.namelist() if with_arrays else ["meta.npy"]
            members = {Path(name).stem: io.BytesIO(archive.read(name)) for name in names}
        arrays = {name: np.lib.format.read_array(file, allow_pickle=False) for name, file in members.items()}
        return json.loads(arrays.pop("meta").tobytes()), arrays
    except PermissionError:
        raise
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return None


def refuse_outward_links(folder: Path, patterns: Iterable[str]) -> None:
    """Among the folder's entries that match, and all below them. The folder itself may be reached by a link."""
    inside = folder.resolve()
    entries = folder.iterdir() if folder.is_dir() else []  # glob would skip a dangling link
    pending = [path for path in entries if any(fnmatch(path.name.lower(), p.lower()) for p in patterns)]
    seen = set()
    while pending:
        path = pending.pop()
        target = Path(os.path.realpath(path)) if path.is_symlink() or path.is_dir() else None
        if target and not target.is_relative_to(inside):
            raise InputError(
                f"{path} is a link to {target}, outside the study, and such links are never followed. "
                "Delete the link, or put a copy in its place."
            )
        if target and target.is_dir() and target not in seen:
            seen.add(target)
            pending += path.iterdir()


def lock(folder: Path, name: str) -> FileLock:
    """The operating system releases it when its holder dies, so it is never stale."""
    (folder / "locks").mkdir(parents=True, exist_ok=True)
    return FileLock(folder / "locks" / name)


def held_locks(folder: Path, names: Container[str]) -> list[str]:
    """Those of these names that someone holds at this moment."""
    held = []
    for name in sorted(path.name for path in folder.glob("locks/*") if path.name in names):
        try:
            with lock(folder, name).acquire(timeout=0):
                pass
        except Timeout:
            held.append(name)
    return held


def cached(folder: Path, name: str, compute: Callable[[], Bundle]) -> Bundle:
    """Compute a bundle once, also across processes."""
    path = folder / f"{name}.npz"
    with lock(folder, name):
        bundle = read_bundle(path)
        if bundle is None:
            bundle = compute()
            write_bundle(path, bundle)
    return bundle
