"""The sweeper of `fuzzylash run`. Hydra finds plugins only in this namespace, and imports them in every app."""

import os
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

_ON_THIS_MACHINE = ("JoblibLauncher", "BasicLauncher")
_CELLS_PER_CLUSTER_JOB = 60


class StudySweeper(Sweeper):
    """Checks the whole grid first, skips finished cells, and hands the rest to any launcher in batches."""

    def __init__(self, params: Any, grids: Any, adapt: bool, cells_per_job: int | None) -> None:
        self.params = params
        self.grids = grids
        self.adapt = adapt
        self.cells_per_job = cells_per_job

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        self.hydra_context = hydra_context
        self.config = config

    def sweep(self, arguments: list[str]) -> None:
        from replication.commands.composing import grids_of
        from replication.commands.grid import expand
        from replication.commands.run import command_line

        assert self.hydra_context is not None and self.config is not None
        cells = expand(self.hydra_context.config_loader, self.config, grids_of(self.params, self.grids), arguments)

        from replication.commands.sweep import run_sweep

        local = self.config.hydra.launcher._target_.endswith(_ON_THIS_MACHINE)
        cells_per_job = self.cells_per_job or (1 if local else _CELLS_PER_CLUSTER_JOB)
        run_sweep(self.config, cells, command_line(), partial(self._launch, arguments), cells_per_job, self.adapt)

    def _launch(self, arguments: list[str], jobs: list[Any]) -> None:
        from replication.experiment.workers import ONE_THREAD

        assert self.hydra_context is not None and self.config is not None
        # The jobs carry their settings; Hydra needs only what its own may refer to.
        kept = [text for text in arguments if text.lstrip("+").startswith(("experiment=", "output="))]
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=self.hydra_context, task_function=lambda job: jobs[job.batch](), config=self.config
        )
        os.environ.update(ONE_THREAD)
        for outcome in launcher.launch([[*kept, f"+batch={index}"] for index in range(len(jobs))], 0):
            _ = outcome.return_value  # raises what the job raised
        scratch = Path(self.config.hydra.sweep.dir)
        if scratch.parent == Path(self.config.output, "launch"):  # a folder of the user's choice stays
            shutil.rmtree(scratch, ignore_errors=True)
