"""`fuzzylash export`: one setting, fitted on a whole corpus, as features and as a model."""

import argparse
import sys
from functools import partial
from pathlib import Path

from replication.commands.composing import compose_one
from replication.commands.grid import cell_from
from replication.commands.options import make_importable, user_path
from replication.errors import InputError

_FORMATS = ("csv", "npz", "arff")


def main(arguments: list[str]) -> None:
    description = (
        "Fit one setting on the whole corpus. Write the reduced matrix, and an MLflow model that labels raw text."
    )
    parser = argparse.ArgumentParser(prog="fuzzylash export", description=description)
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="as for fuzzylash run, one value each")
    parser.add_argument(
        "--to", type=user_path, default=Path("export"), metavar="DIR", help="a new or empty folder (default: export)"
    )
    parser.add_argument(
        "--format", action="append", choices=_FORMATS, help="of the matrix; may be repeated (default: all)"
    )
    parser.add_argument("--config-dir", type=user_path, metavar="DIR", help="with your own methods")
    given = parser.parse_intermixed_args(arguments)
    if given.to.exists() and any(given.to.iterdir()):
        raise InputError(f"{given.to} is not empty. Choose another --to, or remove it.")
    make_importable(given.config_dir)
    search = [f"hydra.searchpath=['file://{given.config_dir.resolve()}']"] if given.config_dir else []
    # Nothing is held out, so a reducer may see the labels.
    config = compose_one([*given.overrides, "protocol=strict", *search])
    cell = cell_from(config, config.hydra.runtime.choices, given.overrides)

    from replication.export.folder import export

    cell = export(cell, given.to, given.format or _FORMATS, config.hydra.sweeper.adapt, partial(print, file=sys.stderr))
    print(f"Exported {cell.title.replace(' · strict', '')} to {given.to}.")
    print(f"In Python: mlflow.pyfunc.load_model({str(given.to / 'model')!r}).predict([...])")
