"""Choosing how a sweep's jobs are run: in this process, by our own workers, or through one of Hydra's launchers."""

import os
import shutil
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from functools import partial
from pathlib import Path

import joblib
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from joblib.parallel import LokyBackend
from omegaconf import DictConfig

from replication.commands.slurm import launch_and_wait, run_until_signalled
from replication.errors import InputError
from replication.experiment.cell import Cell
from replication.experiment.methods.user_code import source_files
from replication.experiment.running.lifeline import start_worker
from replication.experiment.running.workers import Job, Launch, early_workers, run_here, run_in_workers

_CELLS_PER_CLUSTER_JOB = 60
_CELLS_PER_EARLY_WORKER = 4  # several cells may share a job
_WORTH_WORKERS = 30_000  # documents × cells; for less, starting workers costs more than it saves


def cells_per_job(config: DictConfig) -> int:
    return config.hydra.sweeper.cells_per_job or (1 if _is_local(config) else _CELLS_PER_CLUSTER_JOB)


def for_command(
    context: HydraContext, config: DictConfig, arguments: list[str], n_cells: int
) -> AbstractContextManager[Launch]:
    """Hydra's local launchers compose the config again for each job, so they are used only for what ours cannot do."""
    hydra = config.hydra
    if (
        not _is_local(config)
        or hydra.callbacks
        or hydra.job.env_set
        or hydra.job.chdir
        or hydra.launcher.get("timeout")
    ):
        return nullcontext(partial(_through_hydra, context, config, arguments))
    count = joblib.effective_n_jobs(hydra.launcher.get("n_jobs", 1))
    is_new = not Path(str(config.output)).expanduser().exists()  # an older study may need no work
    if is_new and 1 < count <= n_cells / _CELLS_PER_EARLY_WORKER:
        return early_workers(count)
    return nullcontext(lambda jobs: run_here(jobs) if min(count, len(jobs)) == 1 else run_in_workers(count, jobs))


def for_compare(config: DictConfig, cells: list[Cell], documents: int) -> Launch:
    if not _is_local(config):
        raise InputError("compare runs on this machine. For another launcher, save the corpus and use fuzzylash run.")
    asked = config.hydra.launcher.get("n_jobs", 1)
    count = 1 if asked == -1 and documents * len(cells) < _WORTH_WORKERS else joblib.effective_n_jobs(asked)
    files = {repr(one.settings): one for cell in cells for one in cell.choices.values() if not one.is_given}
    # A method from a config file is identified by its modules on disk, and this process may hold older versions.
    if count == 1 and not any(source_files(choice.settings) for choice in files.values()):
        return run_here
    return partial(run_in_workers, count)


def _is_local(config: DictConfig) -> bool:
    return config.hydra.launcher._target_.endswith(("JoblibLauncher", "BasicLauncher"))


def _through_hydra(context: HydraContext, config: DictConfig, arguments: list[str], jobs: list[Job]) -> None:
    # The jobs carry their settings. Hydra needs only the keys that its own settings may refer to.
    kept = [text for text in arguments if text.lstrip("+").startswith(("experiment=", "output="))]
    config = deepcopy(config)  # a launcher may store it, so it must hold no password
    config.tracking_uri, config.hydra.overrides.task, config.hydra.job.override_dirname = None, kept, ""
    scratch = Path(config.hydra.sweep.dir)
    if "submitit" in config.hydra.launcher._target_:
        jobs = [partial(run_until_signalled, job) for job in jobs]
    launcher = Plugins.instance().instantiate_launcher(
        hydra_context=context, task_function=lambda job: jobs[job.batch](), config=config
    )
    # The workers of the joblib launcher must end with this process too.
    joblib.register_parallel_backend("loky", partial(LokyBackend, initializer=start_worker, initargs=(os.getpid(),)))

    def launch() -> None:
        for outcome in launcher.launch([[*kept, f"+batch={index}"] for index in range(len(jobs))], 0):
            _ = outcome.return_value  # raises what the job raised

    try:
        if config.hydra.launcher._target_.endswith("SlurmLauncher"):
            launch_and_wait(launch, scratch)
        else:
            launch()
    finally:
        joblib.register_parallel_backend("loky", LokyBackend)
    if scratch.parent == Path(str(config.output), "launch").expanduser():  # a folder of the user's choice stays
        shutil.rmtree(scratch, ignore_errors=True)
