"""`fuzzylash verify`: recompute cells from scratch and compare them with a study's results.csv."""

import argparse

from replication.commands.options import add_stored_study, make_importable
from replication.errors import InputError
from replication.wording import counted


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

    from replication.analysis import verification
    from replication.analysis.tables.submissions import ENTRY_FILE
    from replication.commands.recompute import fresh_planner, rebuildable, stored_cell
    from replication.submitting import check_entry

    is_entry = (given.study / ENTRY_FILE).exists()
    if is_entry:
        make_importable(given.config_dir)
        check_entry(given.study)
        print("The entry follows the benchmark's protocol, and its files are those that ran.")
    tables = verification.stored_tables(given.study)
    stored = {cell_id: tables.cells[cell_id] for cell_id in tables.results["cell"].unique()}
    current = {cell_id: cell for cell_id, cell in stored.items() if cell_id not in tables.about.outdated}
    if len(current) < len(stored):
        print(
            f"Cannot recompute {counted(len(stored) - len(current), 'outdated cell')}: the corpus or code has changed."
        )
    if not (possible := rebuildable(current, given)):
        raise InputError("No cell of this study can be recomputed, so nothing was checked.")
    ids = verification.spread_sample(tables, possible, None if given.all else given.cells)
    cells = {cell_id: stored_cell(stored[cell_id], given) for cell_id in ids}
    versions = verification.version_differences(tables) or ["The package versions are the same as the study's."]
    print(*versions, *verification.machine_differences(tables), sep="\n")
    different = close = 0
    with fresh_planner(given.study) as planner:
        for found in verification.check(cells, tables, planner, is_entry):
            verdict = "DIFFERS" if found.problems else "close  " if found.rounding else "matches"
            print(f"{verdict}  {found.cell.title}", *found.problems, *found.rounding, sep="\n  ", flush=True)
            different, close = different + bool(found.problems), close + bool(found.rounding)
    if different:
        raise InputError(f"{different} of {len(cells)} recomputed cells differ from results.csv.")
    outcome = "no difference from results.csv"
    if close:
        outcome = f"{close} close and the rest equal. Close is within what another processor's rounding can cause"
    print(f"Recomputed {len(cells)} of {counted(len(stored), 'cell')}, and found {outcome}.")
