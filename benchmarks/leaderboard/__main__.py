"""Computes what the committed benchmark lacks, and writes its reports. It can be stopped and started again."""

import argparse
from pathlib import Path

from benchmarks.leaderboard import checks, results, tuning
from benchmarks.leaderboard.page import page
from benchmarks.leaderboard.side_studies import INPUTS
from replication.commands.options import conditions
from replication.report.folder import write_readme

STEPS = ("tuning", "cells", "checks", "publish")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.leaderboard", description=__doc__)
    parser.add_argument("reports", type=Path, help="the folder that holds benchmark, benchmark_settings and entries")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--where", nargs="+", default=[], metavar="KEY=A,B", help="compute only these cells")
    given = parser.parse_args()
    boards, settings = given.reports / "benchmark", given.reports / "benchmark_settings"
    settings.mkdir(exist_ok=True)
    if "tuning" in given.steps:
        for kind in INPUTS:
            tuning.run(settings, kind)
        tuning.run_quantisers(settings)
    if "cells" in given.steps:
        results.compute(boards, conditions(given.where))
    if "checks" in given.steps:
        checks.penalty(settings)
        checks.seeds(settings)
    if "publish" in given.steps:
        results.publish(boards, given.reports / "entries")
        write_readme(page(settings, boards), settings)
