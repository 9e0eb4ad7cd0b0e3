"""Whole commands, against the first release and a plain script."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import plain
from benchmarks.measure import FUZZYLASH, alone, row, seconds, watched
from replication.corpora.archives import corpora_folder

FIRST_RELEASE = "befab58"
PLAIN_DIM = 50
SHARED_REDUCERS = "reducer=none,svd,pca,fc15,fc_auto,fc_lsq"  # those that compare had in the first release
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
        now, then = both(folder, repeats=3)
        yield row("one small cell into a new folder", now, "the first release", then)
        if (sms := corpora_folder() / "sms_spam/sms.tsv").exists():
            (folder / "sms.tsv").write_bytes(b"label\ttext\n" + sms.read_bytes())
            corpus = ["dataset=custom", f"dataset.path={folder}/sms.tsv"]
            now, then = both(folder, "experiment=compare", SHARED_REDUCERS, *corpus, repeats=3)
            yield row("60 cells of `experiment=compare` on SMS Spam", now, "the first release", then)
        yield from paper(folder)


def paper(folder: Path) -> Iterator[str]:
    command, what = [*FUZZYLASH, "run", "experiment=paper"], "the paper's 240 cells, with MLflow and the report"
    cold, again = (watched(*command, f"output={folder}/now") for _ in range(2))
    then = watched(*command, f"output={folder}/then", code=folder / "release")
    yield row(what, cold.seconds, "the first release", then.seconds)
    extrapolated = 10 * seconds(lambda: plain.run(PLAIN_DIM))
    yield row(what, cold.seconds, f"plain script, 10 × its time at dim {PLAIN_DIM}", extrapolated)
    yield row("rerun of that finished sweep", again.seconds, "the cold run", cold.seconds)
    yield alone("largest process of that sweep", cold.gigabytes, "GB")
