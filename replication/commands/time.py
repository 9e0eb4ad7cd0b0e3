"""`fuzzylash time`: uncached fitting times of a study's reducers, for its report."""

import argparse
import sys

from replication.commands.options import add_stored_study
from replication.errors import InputError


def main(arguments: list[str]) -> None:
    description = (
        "Time each reducer at each dim and on subsets of the corpus, and write costs.csv. Use an idle machine."
    )
    parser = argparse.ArgumentParser(prog="fuzzylash time", description=description)
    add_stored_study(parser)
    given = parser.parse_args(arguments)

    import pandas as pd

    from replication.analysis.tables.collect import open_tables
    from replication.commands.recompute import fresh_planner, rebuildable, stored_cell
    from replication.experiment.costs import measure
    from replication.experiment.store.study import Study
    from replication.io.spreadsheet import to_csv
    from replication.report.folder import report_files

    tables = open_tables(given.study)
    files = Study(given.study).files if tables.records else report_files(given.study)
    files.check(["costs.csv"])
    current = {cell_id: cell for cell_id, cell in tables.cells.items() if cell_id not in tables.about.outdated}
    cells = {key: stored_cell(current[key], given) for key in rebuildable(current, given, ("reducer",))}
    rows = []
    with fresh_planner(given.study) as planner:
        for timing in measure(cells, planner):
            cell = cells[timing.cell]
            what = f"{cell.dataset.name} {cell.reducer.name} n={timing.documents} k={timing.dim}"
            print(f"{what}: {timing.seconds:.2f} s", file=sys.stderr)
            rows.append(timing)
    if not rows:
        raise InputError(f"{given.study} has no stored cell with a reducer to time.")
    files.write({"costs.csv": to_csv(pd.DataFrame(rows), 6).encode()})
    print(f"Wrote {given.study / 'costs.csv'}. The next fuzzylash report includes it.")
