"""Which code, packages and machine produced a result."""

import os
import platform
import subprocess
import time
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

_PACKAGES = (
    "fuzzylash numpy scipy scikit-learn numba xgboost xgboost-cpu scikit-fuzzy hydra-core mlflow regex snowballstemmer "
    "umap-learn sentence-transformers torch faiss-cpu"
)


@dataclass
class Provenance:
    versions: dict[str, str]
    commit: str | None
    machine: str
    created: float
    command: str = ""


def collect() -> Provenance:
    return Provenance(versions(), _commit(), machine(), time.time())


@cache
def machine() -> str:
    """With the processor that Numba compiles for, since it decides both the speed and the rounding."""
    from llvmlite.binding import get_host_cpu_name

    return f"{platform.system()} {platform.machine()} ({get_host_cpu_name()}), {os.cpu_count()} cores"


@cache
def versions() -> dict[str, str]:
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in _PACKAGES.split()}
    return {"python": platform.python_version()} | {name: d.version for name, d in found.items() if d}


@cache
def _commit() -> str | None:
    """None for an installed wheel, which the version identifies."""
    root = Path(__file__).parents[3]
    if not (root / ".git").exists():
        return None
    try:
        commit, changes = (
            subprocess.check_output(["git", "-C", root, *arguments], text=True, stderr=subprocess.DEVNULL).strip()
            for arguments in (["rev-parse", "HEAD"], ["status", "--porcelain", "replication", "conf"])
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return commit + ("-dirty" if changes else "")
