"""The sweeper of `fuzzylash run`. Hydra finds plugins only in this namespace, and imports them in every app."""

import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf

_ON_THIS_MACHINE = ("JoblibLauncher", "BasicLauncher")
_CELLS_PER_CLUSTER_JOB = 60

# For hydra.sweep.dir, which Hydra creates as it is written.
OmegaConf.register_new_resolver("fuzzylash.folder", lambda path: str(Path(str(path)).expanduser()), replace=True)


class StudySweeper(Sweeper):
    """Checks the whole grid first, skips finished cells, and hands the rest to any launcher in batches."""

    def __init__(self, params: Any, grids: Any, adapt: bool, cells_per_job: int | None) -> None:
        # Hydra resolves `params` and `grids` twice, which undoes an escaped \${seed}. So sweep reads the config.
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
        hydra = self.config.hydra
        grids = grids_of(hydra.sweeper.params, hydra.sweeper.grids)
        cells = expand(self.hydra_context.config_loader, self.config, grids, arguments)
        is_local = hydra.launcher._target_.endswith(_ON_THIS_MACHINE)
        # Hydra's local launchers compose the config anew for each job, so ours stand in where they can.
        through_hydra = not is_local or _customises_jobs(hydra)
        can_fork = sys.platform == "linux" and "numpy" not in sys.modules and threading.active_count() == 1
        with _one_thread():  # so that NumPy starts none as it is loaded
            from joblib import effective_n_jobs

            import replication.experiment.running.batches  # noqa: F401  what a forked worker needs
            from replication.experiment.running.workers import Workers, run_here

            count = 1 if through_hydra else effective_n_jobs(hydra.launcher.get("n_jobs", 1))
            workers = Workers(count)
            if count > 1 and can_fork:
                workers.fork(len(cells))

        def launch(jobs: list[Any]) -> None:
            with _one_thread():
                if through_hydra:
                    self._launch_through_hydra(arguments, jobs)
                elif count > 1:
                    workers.launch(jobs)
                else:
                    run_here(jobs)

        with closing(workers):
            from replication.commands.sweep import run_sweep

            cells_per_job = self.cells_per_job or (1 if is_local else _CELLS_PER_CLUSTER_JOB)
            run_sweep(self.config, cells, command_line(self.config), launch, cells_per_job, self.adapt)

    def _launch_through_hydra(self, arguments: list[str], jobs: list[Any]) -> None:
        from replication.experiment.running.workers import tied_joblib_workers

        assert self.hydra_context is not None and self.config is not None
        # The jobs carry their settings; Hydra needs only what its own may refer to.
        kept = [text for text in arguments if text.lstrip("+").startswith(("experiment=", "output="))]
        config = deepcopy(self.config)  # a launcher may store it, so it holds no password
        config.tracking_uri, config.hydra.overrides.task, config.hydra.job.override_dirname = None, kept, ""
        scratch = Path(config.hydra.sweep.dir)
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=self.hydra_context, task_function=lambda job: jobs[job.batch](), config=config
        )
        with tied_joblib_workers():
            outcomes = launcher.launch([[*kept, f"+batch={index}"] for index in range(len(jobs))], 0)
        for outcome in outcomes:
            _ = outcome.return_value  # raises what the job raised
        if scratch.parent == Path(str(config.output), "launch").expanduser():  # a folder of the user's choice stays
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _one_thread() -> Iterator[None]:
    """For what is loaded or started meanwhile. Planning stays outside, so that an encoder may use all cores."""
    from replication.experiment.running.lifeline import ONE_THREAD

    before = {name: os.environ[name] for name in ONE_THREAD if name in os.environ}
    os.environ.update(ONE_THREAD)
    try:
        yield
    finally:
        for name in ONE_THREAD:
            os.environ.pop(name, None)
        os.environ.update(before)


def _customises_jobs(hydra: DictConfig) -> bool:
    return bool(hydra.callbacks or hydra.job.env_set or hydra.job.chdir or hydra.launcher.get("timeout"))
