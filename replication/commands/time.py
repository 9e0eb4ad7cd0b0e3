"""`fuzzylash time`: uncached fitting times of a study's reducers, for its report."""

import argparse
import sys

from replication.commands.options import add_stored_study
from replication.errors import InputError


def main(arguments: list[str]) -> None:
    description = (
        "Time each reducer alone, at each dim and on subsets of the corpus, into costs.csv. Use a quiet machine."
    )
    parser = argparse.ArgumentParser(prog="fuzzylash time", description=description)
    add_stored_study(parser)
    given = parser.parse_args(arguments)

    import pandas as pd

    from replication.commands.recompute import stored_cell
    from replication.corpora.spreadsheet import to_csv
    from replication.experiment import storage
    from replication.experiment.costs import measure
    from replication.report.tabulate import open_tables

    cells = {key: stored_cell(fields, given) for key, fields in open_tables(given.study).cells.items()}
    rows = []
    for row in measure(cells):
        title = cells[row["cell"]].names
        print(
            f"{title['dataset']} {title['reducer']} n={row['documents']} k={row['dim']}: {row['seconds']:.2f} s",
            file=sys.stderr,
        )
        rows.append(row)
    if not rows:
        raise InputError(f"{given.study} has no stored cell with a reducer to time.")
    storage.write_text(given.study / "costs.csv", to_csv(pd.DataFrame(rows), 6))
    print(f"Wrote {given.study / 'costs.csv'}. The next fuzzylash report includes it.")
