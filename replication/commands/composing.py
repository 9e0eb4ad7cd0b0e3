"""Composing configs outside a Hydra application."""

from collections.abc import Sequence
from dataclasses import dataclass

from hydra.types import RunMode
from omegaconf import DictConfig

from replication.commands.grid import as_typed, expand, with_parameters_deferred
from replication.commands.hydra_adapter import own_loader
from replication.experiment.cell import Cell


@dataclass
class Sweep:
    config: DictConfig  # what its cells share
    cells: list[Cell]


def compose_sweep(overrides: Sequence[str]) -> Sweep:
    """What `fuzzylash run` would make of these overrides."""
    with own_loader() as loader:

        def compose(arguments: list[str]) -> Sweep:
            master = loader.load_configuration("config", arguments, RunMode.MULTIRUN, from_shell=False)
            return Sweep(master, expand(loader, master, as_typed(master.hydra.overrides.task)))

        return with_parameters_deferred(compose, list(overrides))


def compose_one(overrides: Sequence[str]) -> DictConfig:
    """The config of one value for each key, whatever grid its experiment has."""
    with own_loader() as loader:
        return loader.load_configuration("config", list(overrides), RunMode.RUN, from_shell=False)
