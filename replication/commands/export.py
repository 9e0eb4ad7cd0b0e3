"""`fuzzylash export`: one setting, fitted on a whole corpus, as features and as a model."""

import argparse
import shlex
import sys
from functools import partial
from pathlib import Path

from replication.commands.composing import compose_one
from replication.commands.grid import cell_from
from replication.commands.options import add_locations, add_metric, make_importable, user_path
from replication.errors import InputError
from replication.experiment.cell import Cell
from replication.export.destination import check_free


def main(arguments: list[str]) -> None:
    given = _parsed(arguments)
    check_free(given.to)
    make_importable(given.config_dir)
    first = given.words[0] if given.words else "="
    given.study = user_path(first) if user_path(first).is_dir() or ("=" not in first and first[0] != "~") else None
    cell, adapt = (_best_of_study(given), False) if given.study else _composed(given)

    from replication.export.exporting import export

    cell = export(cell, given.to, given.format, adapt, partial(print, file=sys.stderr), given.study)
    print(f"Exported {cell.title.replace(' · whole', '')} to {given.to}.")
    print(f"From the shell: fuzzylash predict {shlex.quote(str(given.to))} FILE")
    print(f"In Python: mlflow.pyfunc.load_model({str(given.to / 'model')!r}).predict([...])")


def _parsed(arguments: list[str]) -> argparse.Namespace:
    description = (
        "Fit one setting on the whole corpus. Write the reduced matrix, and an MLflow model that labels raw text. "
        "With a study, it takes the best setting among those that match the keys. Without a study, it takes the "
        "keys of fuzzylash run, with one value each."
    )
    usage = "fuzzylash export [STUDY] [key=value ...] [options]"
    parser = argparse.ArgumentParser(prog="fuzzylash export", usage=usage, description=description)
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument(
        "--to", type=user_path, default=Path("export"), metavar="DIR", help="a new or empty folder (default: export)"
    )
    parser.add_argument(
        "--format",
        action="append",
        choices=("csv", "npz", "arff"),
        help="of the matrix; may be repeated (default: all)",
    )
    add_metric(parser)
    add_locations(parser)
    return parser.parse_intermixed_args(arguments)


def _best_of_study(given: argparse.Namespace) -> Cell:
    from replication.commands.recompute import chosen_cell, rebuildable, stored_cell

    _, cell_id, cell = chosen_cell(given, given.words[1:])
    if not rebuildable({cell_id: cell}, given):
        raise InputError(f"{cell.title} cannot be exported. Choose another setting, for example with reducer=svd.")
    return stored_cell(cell, given)


def _composed(given: argparse.Namespace) -> tuple[Cell, bool]:
    if given.metric or given.corpus:
        raise InputError("--metric and --corpus apply to a study: fuzzylash export STUDY.")
    search = [f"hydra.searchpath=['file://{given.config_dir.resolve()}']"] if given.config_dir else []
    config = compose_one([*given.words, *search])
    return cell_from(config, config.hydra.runtime.choices, given.words), config.hydra.sweeper.adapt
