"""Writing into a folder that may hold the user's files too. A file is replaced only if it is as we wrote it.

A hidden ledger in the folder has the digest of each file that we wrote there.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from replication.errors import InputError
from replication.io import storage

LEDGER = ".written.json"
_MOST_NAMED = 5


@dataclass
class OwnFiles:
    folder: Path
    # Earlier releases kept no ledger. This recognises their files, by a name that the ledger lacks.
    is_older: Callable[[str], bool]

    def check(self, names: Iterable[str]) -> None:
        """Refuse if writing these files would replace one of the user's."""
        ledger = self._ledger()
        foreign = [str(self.folder / name) for name in names if self._is_foreign(name, ledger)]
        if foreign:
            listed = ", ".join(foreign[:_MOST_NAMED])
            if len(foreign) > _MOST_NAMED:
                listed += f" and {len(foreign) - _MOST_NAMED} more"
            raise InputError(
                f"This would replace what fuzzylash did not write, or what was edited since: {listed}. "
                "Move that away, or choose another folder."
            )

    def write(self, files: dict[str, bytes], stale: Iterable[str] = ()) -> None:
        """Write all of the files or none. Of the `stale` ones, delete those that are ours."""
        digests = {name: _digest(data) for name, data in files.items()}
        changed = [name for name in files if self._digest_of(name) != digests[name]]
        self.check(changed)
        ledger = self._ledger()
        removed = [name for name in stale if not self._is_foreign(name, ledger)]
        # Until all is written, both contents count as ours, so that an interrupted command can run again.
        self._save(ledger | {name: [self._digest_of(name), digests[name]] for name in changed})
        for name in changed:
            storage.write_bytes(self.folder / name, files[name])
        for name in removed:
            (self.folder / name).unlink(missing_ok=True)
            ledger.pop(name, None)
        self._save(ledger | {name: [digest] for name, digest in digests.items()})
        for folder in {(self.folder / name).parent for name in files}:
            storage.remove_abandoned(folder)

    def _is_foreign(self, name: str, ledger: dict[str, list[str | None]]) -> bool:
        if not os.path.lexists(self.folder / name):
            return False
        digest = self._digest_of(name)
        if digest is None:
            return True
        if name in ledger:
            return digest not in ledger[name]
        return not self.is_older(name)

    def _digest_of(self, name: str) -> str | None:
        """None for a missing file, a folder or a link."""
        path = self.folder / name
        if path.is_symlink() or not path.is_file():
            return None
        return _digest(path.read_bytes())

    def _ledger(self) -> dict[str, list[str | None]]:
        stored = storage.read_json(self.folder / LEDGER)
        return stored if isinstance(stored, dict) else {}

    def _save(self, ledger: dict[str, list[str | None]]) -> None:
        storage.write_text(self.folder / LEDGER, json.dumps(ledger, indent=0) + "\n")


def _digest(data: bytes) -> str:
    """Git and some editors change the line endings, which is no edit of the user's."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]
