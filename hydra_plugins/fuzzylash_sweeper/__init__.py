"""The sweeper of `fuzzylash run`. Hydra imports all of this namespace in every application, so this stays light."""

from pathlib import Path
from typing import Any

from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf

# For hydra.sweep.dir, in which Hydra does not expand ~.
OmegaConf.register_new_resolver("fuzzylash.folder", lambda path: str(Path(str(path)).expanduser()), replace=True)


class StudySweeper(Sweeper):
    """Checks the whole grid first, skips finished cells, and hands the rest to any launcher in batches."""

    def __init__(self, **settings: Any) -> None:
        """Hydra has resolved these twice, which undoes an escaped \\${seed}. So they are read from the config."""

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        self.hydra_context = hydra_context
        self.config = config

    def sweep(self, arguments: list[str]) -> None:
        from replication.commands.run import sweep

        assert self.hydra_context is not None and self.config is not None
        sweep(self.hydra_context, self.config, arguments)
