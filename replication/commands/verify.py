"""`fuzzylash verify`: recompute cells from scratch and compare them with a study's results.csv."""

import argparse

from replication.commands.options import add_stored_study
from replication.errors import InputError


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="fuzzylash verify", description="Recompute cells and compare them with results.csv."
    )
    add_stored_study(parser)
    parser.add_argument(
        "--cells", type=int, default=6, metavar="N", help="how many, spread over the study (default: 6)"
    )
    parser.add_argument("--all", action="store_true", help="every cell")
    given = parser.parse_args(arguments)
    if given.cells < 1:
        raise InputError("--cells must be at least 1.")

    from replication.commands.recompute import stored_cell
    from replication.report import verification

    tables = verification.stored_tables(given.study)
    ids = verification.spread_sample(tables, None if given.all else given.cells)
    cells = {cell_id: stored_cell(tables.cells[cell_id], given) for cell_id in ids}
    print("\n".join(verification.version_differences(tables) or ["Package versions are the study's."]))
    different = 0
    for cell, problems in verification.check(cells, tables.results):
        print(
            f"{'DIFFERS' if problems else 'matches'}  {cell.title}" + "".join(f"\n  {text}" for text in problems),
            flush=True,
        )
        different += bool(problems)
    if different:
        raise InputError(f"{different} of {len(cells)} recomputed cells differ from results.csv.")
    print(f"All {len(cells)} recomputed cells match results.csv, which has {tables.results['cell'].nunique()}.")
