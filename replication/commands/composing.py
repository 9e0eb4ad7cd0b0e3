"""Composing configs outside a Hydra application, with no trace in Hydra's global state."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.types import RunMode
from omegaconf import DictConfig

from replication.commands.grid import as_typed, expand, with_parameters_deferred
from replication.experiment.cell import Cell
from replication.experiment.shipped import CONF


@dataclass
class Sweep:
    config: DictConfig  # what its cells share
    cells: list[Cell]


def grids_of(params: Any, grids: Any) -> list[dict[str, Any]]:
    """From the keys of hydra.sweeper."""
    return [{**params, **grid} for grid in grids or [{}]]


def compose_sweep(overrides: Sequence[str]) -> Sweep:
    """What `fuzzylash run` would make of these overrides."""
    with _loader() as loader:

        def compose(arguments: list[str]) -> Sweep:
            master = loader.load_configuration("config", arguments, RunMode.MULTIRUN, from_shell=False)
            grids = grids_of(master.hydra.sweeper.params, master.hydra.sweeper.grids)
            return Sweep(master, expand(loader, master, grids, as_typed(master.hydra.overrides.task)))

        return with_parameters_deferred(compose, list(overrides))


def compose_one(overrides: Sequence[str]) -> DictConfig:
    """The config of one value for each key, whatever grid its experiment has."""
    with _loader() as loader:
        return loader.load_configuration("config", list(overrides), RunMode.RUN, from_shell=False)


@contextmanager
def _loader() -> Iterator[ConfigLoaderImpl]:
    """A loader of our own, since the user's program may be a Hydra application itself."""
    base = version.VersionBase.instance()
    earlier = base.version_base
    version.setbase("1.3")
    try:
        yield ConfigLoaderImpl(create_config_search_path(str(CONF)))
    finally:
        base.version_base = earlier
