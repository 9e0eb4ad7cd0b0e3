"""The present code against the first release, in one run. Each measurement is a process of its own."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.measure import FUZZYLASH, row, watched
from replication.corpora.archives import corpora_folder

FIRST_RELEASE = "befab58"
ROOT = Path(__file__).parents[1]


def both(folder: Path, *arguments: str, repeats: int = 1) -> tuple[float, float]:
    """Median seconds now and then, in turns, each into a new study."""
    times: dict[Path, list[float]] = {ROOT: [], folder / "release": []}
    for _ in range(repeats):
        for code, own in times.items():
            with tempfile.TemporaryDirectory() as study:
                own.append(watched(*FUZZYLASH, "run", *arguments, f"output={study}/new", code=code).seconds)
    now, then = map(median, times.values())
    return now, then


def table() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder / "release"], check=True)
        subprocess.run(["git", "-C", folder / "release", "checkout", "--quiet", FIRST_RELEASE], check=True)
        both(folder, "experiment=demo", "dim=10", "reducer=svd,fc_auto")  # compiles the kernels
        sweeps = {"one small cell into a new folder": ([], 3), "the paper's 240 cells, cold": (["experiment=paper"], 1)}
        if (sms := corpora_folder() / "sms_spam/sms.tsv").exists():
            (folder / "sms.tsv").write_bytes(b"label\ttext\n" + sms.read_bytes())
            corpus = ["dataset=custom", f"dataset.path={folder}/sms.tsv"]
            sweeps["`experiment=compare` on the SMS Spam Collection"] = (["experiment=compare", *corpus], 1)
        for what, (arguments, repeats) in sweeps.items():
            now, then = both(folder, *arguments, repeats=repeats)
            yield row(what, now, "the first release", then)
