"""From Hydra's overrides to cells. This runs before NumPy is imported, so that a typo fails at once."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig, OmegaConf

from replication.errors import InputError
from replication.experiment.cell import GROUPS, Cell

_UNSWEPT = ("experiment", "output", "tracking_uri")
_PLAIN_VALUES = ("dim", "seed")


def expand(
    loader: ConfigLoader, master: DictConfig, grids: Sequence[dict[str, Any]], arguments: list[str]
) -> list[Cell]:
    """The cells of all grids, each with the command line laid over it."""
    parser = OverridesParser.create(config_loader=loader)
    value_of = cache(lambda text: parser.parse_override(text).value())
    # Composing takes a tenth of a second, so cells that differ in plain values share one composition.
    compose = cache(lambda overrides: loader.load_sweep_config(master, list(overrides)))
    cells = []
    for grid in grids:
        overrides = parser.parse_overrides([f"{key}={value}" for key, value in grid.items()] + arguments)
        for override in overrides:
            if override.is_sweep_override() and override.key_or_group in _UNSWEPT:
                raise InputError(f"{override.key_or_group} takes one value. Run one command for each.")
            if override.is_sweep_override() and override.key_or_group == "dataset.path":
                _check_paths(override.input_line or "")
        for job in BasicSweeper.split_arguments(overrides, None)[0]:
            plain = [text for text in job if text.partition("=")[0] in _PLAIN_VALUES]
            config = compose(tuple(text for text in job if text not in plain))
            for text in plain:
                config[text.partition("=")[0]] = value_of(text)
            cell = cell_from(config, config.hydra.runtime.choices, job)
            if all(cell.names[group] in names for group, names in cell.only.items()):
                cells.append(cell)
    if not cells:
        raise InputError("The grid is empty: check its ranges, and that the reading applies to these cells.")
    return cells


def cell_from(config: DictConfig, choices: Any, overrides: Sequence[str]) -> Cell:
    for key, least in (("dim", 1), ("seed", 0), ("shared_rank", 1), ("decimals", 0)):
        value = config[key]
        if not (type(value) is int and least <= value < 2**32) and (key, value) != ("decimals", None):
            raise InputError(f"{key} must be a whole number from {least} up; got {value!r}.")
    settings: dict[str, Any] = {key: config[key] for key in ("dim", "seed", "decimals")}
    for group in GROUPS:
        if "_target_" not in config.get(group, {}):
            raise InputError(f"{group}/{choices.get(group)}.yaml has no _target_.")
        settings[group] = OmegaConf.to_container(config[group], resolve=True, throw_on_missing=True)
    if "${dim}" not in str(OmegaConf.to_container(config.reducer)):
        settings["reducer"]["_ignores_dim_"] = True  # settled in the plan, which may import the reducer
    keys = [text.partition("=")[0].lstrip("+~") for text in overrides]
    overridden = [key for key in keys if key == "decimals" or ("." in key and key.partition(".")[0] in GROUPS)]
    only = {group: list(names) for group, names in config.get("only", {}).items()}
    return Cell({group: choices.get(group) for group in (*GROUPS, "reading")}, settings, overridden, only)


def _check_paths(line: str) -> None:
    path = line.partition("=")[2]
    if Path(path).exists():
        raise InputError(f"Hydra reads a comma as a list. Quote the path twice: \"dataset.path='{path}'\"")
