"""Usage: python -m benchmarks.neighbours OUT [ABLATIONS PAPER]. With the two studies, OUT's tables are made anew."""

import sys
from pathlib import Path

from benchmarks.neighbours import gather
from benchmarks.neighbours.page import page
from replication.io.spreadsheet import to_csv
from replication.report.folder import write_readme

if __name__ == "__main__":
    out, *studies = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    for name, table in gather.tables(*studies).items() if studies else ():
        (out / f"{name}.csv").write_text(to_csv(table, 6), encoding="utf-8")
    write_readme(page(out), out)
