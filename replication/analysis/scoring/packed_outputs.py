"""outputs.npz: what the intervals of tasks other than classification need, so that it travels with a report.

Its index names each cell's arrays. An array that several cells share, such as the true classes, is stored once.
"""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from replication.errors import InputError
from replication.experiment.store.record import FORMAT_VERSION, check_format
from replication.io import files, storage
from replication.tasks.task import Outputs

OUTPUTS_FILE = "outputs.npz"


@dataclass
class PackedOutputs:
    index: dict[str, dict[str, str]] = field(default_factory=dict)  # by cell, the names of its arrays
    arrays: storage.Arrays = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (path := folder / OUTPUTS_FILE).exists():
            return cls()
        damaged = InputError(f"{path} is damaged. Copy it again, or delete it to report without intervals.")
        with files.opened_zip(path, "an npz file"):  # which checks its unpacked size
            if (bundle := storage.read_bundle(path)) is None:
                raise damaged
        check_format(bundle[0].get("format"), path)
        packed = cls(bundle[0].get("cells", {}), bundle[1])
        if any(name not in packed.arrays for own in packed.index.values() for name in own.values()):
            raise damaged
        return packed

    def __contains__(self, cell: str) -> bool:
        return cell in self.index

    def __getitem__(self, cell: str) -> Outputs:
        stored = {name: self.arrays[key] for name, key in self.index[cell].items()}
        return {name: own.astype(np.int64) if own.dtype.kind == "u" else own for name, own in stored.items()}

    def add(self, cell: str, outputs: Outputs) -> None:
        self.index[cell] = {}
        for name, array in outputs.items():
            if array.dtype.kind in "iu" and array.min() >= 0:
                array = array.astype(np.min_scalar_type(array.max()))
            key = hashlib.sha256(f"{array.dtype}{array.shape}".encode() + array.tobytes()).hexdigest()[:16]
            self.index[cell][name], self.arrays[key] = key, array

    def only(self, cells: set[str]) -> "PackedOutputs":
        index = {cell: own for cell, own in self.index.items() if cell in cells}
        return PackedOutputs(index, {key: self.arrays[key] for own in index.values() for key in own.values()})

    def packed(self) -> bytes:
        return storage.bundle_bytes(({"format": FORMAT_VERSION, "cells": self.index}, self.arrays))
