"""What the commands that rerun a study's stored settings share."""

import argparse
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from replication.commands.run import CONF, make_importable
from replication.errors import InputError
from replication.experiment.cell import GROUPS, METHODS_VERSION, Cell
from replication.experiment.methods import targets


def stored_cell(fields: dict[str, Any], given: argparse.Namespace) -> Cell:
    """The settings name code to run, and may be a stranger's: only what the user's own configs name is allowed."""
    cell = Cell(**fields)
    # An interpolation could name other code, and a pipeline's memory is a folder of pickles.
    if "${" in str(cell.settings) or any(key.endswith(".memory") and v for key, v in cell.parameters().items()):
        raise InputError(f"The stored settings of {cell.title} hold an interpolation or a memory, which is unsafe.")
    if unknown := sorted(set(targets(cell.settings)) - _known_targets(given.config_dir)):
        raise InputError(
            f"This study runs {', '.join(unknown)}. If you trust it, pass the --config-dir whose files name it."
        )
    dataset = cell.settings["dataset"]
    if given.corpus and "path" in dataset:
        dataset = dataset | {"path": str(given.corpus)}
    return replace(cell, settings=cell.settings | {"dataset": dataset}, methods_version=METHODS_VERSION)


@cache
def _known_targets(config_dir: Path | None) -> set[str]:
    make_importable(config_dir)
    files = [
        path
        for folder in filter(None, (CONF, config_dir))
        for group in GROUPS
        for path in folder.glob(f"{group}/**/*.yaml")
    ]
    return {target for path in files for target in targets(yaml.safe_load(path.read_bytes()))}
