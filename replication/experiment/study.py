"""A study's folder, and the records in it. docs/studies.md describes the layout."""

import json
import time
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from replication.errors import InputError
from replication.experiment import storage
from replication.experiment.cell import Cell

FORMAT_VERSION = 1
_ABANDONED_AFTER_SECONDS = 3600


def check_format(found: Any, path: Path) -> None:
    if not isinstance(found, int) or found > FORMAT_VERSION:
        raise InputError(f"{path} has format {found}; this release reads up to {FORMAT_VERSION}. Upgrade fuzzylash.")


@dataclass
class Record:
    """One cell's outcome. The arrays hold an entry per held-out document."""

    cell: Cell
    meta: dict[str, Any]  # folds, corpus, timings, fits, warnings, top_terms, provenance
    arrays: dict[str, np.ndarray]  # row, fold, truth, predicted, and scores if the classifier has any


@dataclass
class Hole:
    cell: Cell
    cause: str


@dataclass(frozen=True)
class Study:
    folder: Path

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    def exists(self) -> bool:
        return (self.folder / "records").is_dir()

    def identity(self) -> str:
        """A name that survives moving the folder, by which MLflow knows the study."""
        path = self.folder / "identity.json"
        with storage.lock(self.cache, "identity"):
            if storage.read_json(path) is None:
                storage.write_text(path, json.dumps(uuid.uuid4().hex))
            return storage.read_json(path)

    def request(self, cells: list[Cell]) -> None:
        """Note what is asked for, so that a report can tell what is missing and what is outdated."""
        (self.folder / "records").mkdir(parents=True, exist_ok=True)
        for cell in cells:
            path, text = self.folder / "requested" / f"{cell.slot}.json", json.dumps(asdict(cell))
            if storage.read_json(path) != json.loads(text):
                storage.write_text(path, text)
            self._failure_path(cell).unlink(missing_ok=True)
        for folder in (self.folder / "records", self.cache):
            for leftover in folder.glob(".*.tmp"):
                try:
                    if time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                        leftover.unlink()
                except FileNotFoundError:  # another sweep has just finished it
                    pass

    def read(self, cell_id: str) -> Record | None:
        """None if the record is missing or damaged."""
        path = self.folder / "records" / f"{cell_id}.npz"
        if (bundle := storage.read_bundle(path)) is None:
            return None
        meta, arrays = bundle
        check_format(meta.get("format"), path)
        record = Record(Cell(**meta.pop("cell")), meta, arrays)
        return record if record.cell.id == cell_id else None

    def write(self, record: Record) -> None:
        meta = {**record.meta, "format": FORMAT_VERSION, "cell": asdict(record.cell), "slot": record.cell.slot}
        path = self.folder / "records" / f"{record.cell.id}.npz"
        storage.write_bundle(path, (meta, record.arrays), compress=True)

    def write_failure(self, cell: Cell, cause: str, traceback: str) -> None:
        storage.write_text(self._failure_path(cell), json.dumps({"cause": cause, "traceback": traceback}))

    def failure(self, cell: Cell) -> str | None:
        return (storage.read_json(self._failure_path(cell)) or {}).get("cause")

    def record_ids(self) -> set[str]:
        return {path.stem for path in self.folder.glob("records/*.npz")}

    def failure_ids(self) -> set[str]:
        return {path.stem for path in self.folder.glob("failures/*.json")}

    def contents(self) -> tuple[list[Record], list[Hole]]:
        """The current records, and the cells that lack one. Records of an outdated corpus or code are left out."""
        stored = {path.stem: storage.read_json(path) for path in self.folder.glob("requested/*.json")}
        slots = {slot: Cell(**fields) for slot, fields in stored.items() if fields}
        wanted = {cell.id: cell for cell in slots.values()}
        present = self.record_ids()
        found = {cell_id: record for cell_id in sorted(present) if (record := self.read(cell_id))}
        records = [r for cell_id, r in found.items() if cell_id in wanted or r.meta["slot"] not in slots]
        holes = [
            Hole(cell, self.failure(cell) or ("its record is damaged" if cell_id in present else "not run yet"))
            for cell_id, cell in wanted.items()
            if cell_id not in found
        ]
        return records, sorted(holes, key=lambda hole: hole.cell.title)

    def _failure_path(self, cell: Cell) -> Path:
        return self.folder / "failures" / f"{cell.id}.json"
