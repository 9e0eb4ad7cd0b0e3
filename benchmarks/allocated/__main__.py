"""Adds the scores that OUT's tables lack, and writes its page. To compute a row again, delete it."""

import argparse
from pathlib import Path

from benchmarks.allocated import runs
from benchmarks.allocated.candidates import CANDIDATES, METHODS
from benchmarks.allocated.page import page
from benchmarks.allocated.trial import TEST, VALIDATION
from benchmarks.allocated.vector_sets import ALL_SETS, DESIGN_SETS
from replication.report.folder import write_readme

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.allocated", description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("sets", nargs="*", help="corpora, such as trec or trec:e5, or .npy files of vectors")
    parser.add_argument("--bytes", nargs="+", type=int, default=runs.BUDGETS)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    sets = given.sets or ALL_SETS
    candidates = {name: lambda n_bytes, new=new: (None, new(n_bytes)) for name, new in CANDIDATES.items()}
    for_design = [name for name in sets if name in DESIGN_SETS]
    runs.fill(given.out / "candidates.csv", for_design, given.bytes, candidates, [VALIDATION])
    runs.fill(given.out / "scores.csv", sets, given.bytes, METHODS, [TEST])
    write_readme(page(given.out), given.out)
