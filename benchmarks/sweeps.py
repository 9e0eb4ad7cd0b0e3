"""The time of whole commands."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import plain
from benchmarks.measure import FUZZYLASH, alone, row, seconds, watched

PLAIN_DIM = 50
_IMPORTS = """
import gc, os
gc.disable()
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
import hydra, matplotlib.backends.backend_pdf, mlflow.store.tracking.sqlalchemy_store, numba, pandas, sklearn.pipeline
os._exit(0)
"""
_COMPARE = "import fuzzylash; fuzzylash.compare(list(fuzzylash.load_corpus('stackoverflow').texts)[:3000])"


def into_new_study(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return watched(*FUZZYLASH, "run", *arguments, f"output={folder}/new").seconds


def small() -> Iterator[str]:
    into_new_study("experiment=demo", "dim=10")  # compiles the kernels
    yield alone("one small cell into a new folder", median(into_new_study() for _ in range(3)), "s")
    imports = median(watched(sys.executable, "-c", _IMPORTS).seconds for _ in range(3))
    yield alone("importing the libraries that it needs, and nothing else", imports, "s")
    yield alone("`compare` on 3,000 short texts without labels", watched(sys.executable, "-c", _COMPARE).seconds, "s")
    yield alone("the demo's 120 cells, with MLflow and the report", into_new_study("experiment=demo"), "s")
    with tempfile.TemporaryDirectory() as folder:
        report = watched(*FUZZYLASH, "report", str(Path(__file__).parents[1] / "reports/benchmark"), "--to", folder)
    yield alone("the benchmark's report, from its tables", report.seconds, "s")


def paper() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        cold, again = (watched(*FUZZYLASH, "run", "experiment=paper", f"output={folder}/study") for _ in range(2))
    what, extrapolated = "the paper's 240 cells, with MLflow and the report", 10 * seconds(lambda: plain.run(PLAIN_DIM))
    yield row(what, cold.seconds, f"plain script, 10 × its time at dim {PLAIN_DIM}", extrapolated)
    yield row("rerun of that finished sweep", again.seconds, "the first run", cold.seconds)
    yield alone("largest process of that sweep", cold.gigabytes, "GB")
