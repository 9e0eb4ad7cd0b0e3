"""A launcher that needs no Hydra: new processes on this machine, which get the user's code as it is in memory."""

import pickle
import sys
from collections.abc import Iterable
from concurrent.futures import as_completed

import cloudpickle
from joblib.externals.loky import ProcessPoolExecutor

from replication.experiment.run import Job, run_here

# Workers start with one thread each, whatever libraries a user's method brings.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def run_in_workers(count: int, loose_modules: Iterable[str], jobs: list[Job]) -> None:
    """The processes are never reused, since one might hold a module that has since been edited."""
    try:
        packed = _pickled(jobs, loose_modules)
    except (pickle.PicklingError, TypeError, AttributeError):  # such as a method that holds a connection
        return run_here(jobs)
    pool = ProcessPoolExecutor(min(count, len(jobs)), env=ONE_THREAD)
    try:
        for future in as_completed([pool.submit(_run_pickled, job) for job in packed]):
            future.result()
    finally:
        pool.shutdown(kill_workers=True)


def _pickled(jobs: list[Job], loose_modules: Iterable[str]) -> list[bytes]:
    names = (set(loose_modules) & set(sys.modules)) - cloudpickle.list_registry_pickle_by_value()
    for name in names:
        cloudpickle.register_pickle_by_value(sys.modules[name])
    try:
        return [cloudpickle.dumps(job) for job in jobs]
    finally:
        for name in names:
            cloudpickle.unregister_pickle_by_value(sys.modules[name])


def _run_pickled(job: bytes) -> None:
    pickle.loads(job)()
