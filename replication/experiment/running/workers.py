"""Running jobs on this machine: in this process, or in new ones that get the user's code as it is in memory."""

import os
import pickle
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from itertools import islice
from typing import TypeVar

import cloudpickle
from joblib.externals.loky import ProcessPoolExecutor as Pool

from replication.experiment.methods.user_code import local_modules
from replication.experiment.running.lifeline import ONE_THREAD, start_worker

Result = TypeVar("Result")
Job = Callable[[], None]
Launch = Callable[[list[Job]], None]
# glibc would give each freed array back to the system, and the next fold would pay for its pages again.
_KEPT_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
_HAND_OVER_SECONDS = 2


def run_here(jobs: list[Job]) -> None:
    for job in jobs:
        job()


def run_in_workers(count: int, jobs: list[Job], pool: Pool | None = None) -> None:
    try:
        packed = _pickled(jobs)
    except (pickle.PicklingError, TypeError, AttributeError):  # such as a method that holds a connection
        return run_here(jobs)
    for _ in worker_results(count, [partial(_run_pickled, job) for job in packed], pool):
        pass


def worker_results(
    count: int, jobs: Sequence[Callable[[], Result]], pool: Pool | None = None
) -> Generator[Result, None, None]:
    """In the order in which they finish. The workers are new, since an old one might hold a module that was edited."""
    count, waiting = min(count, len(jobs)), iter(jobs)
    pool = pool or _new_pool(count)
    try:
        # Few jobs are handed over at a time, since loky cannot stop cleanly with a backlog.
        running = {pool.submit(job) for job in islice(waiting, count)}
        while running:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in finished)
            running |= {pool.submit(job) for job in islice(waiting, len(finished))}
    finally:
        _stop(pool)


@contextmanager
def early_workers(count: int) -> Iterator[Launch]:
    """For one launch. The workers load their libraries while the caller plans their jobs."""
    pool = _new_pool(count)
    try:
        for _ in range(count):
            pool.submit(_load_libraries)
        yield partial(run_in_workers, count, pool=pool)
    finally:
        _stop(pool)


def _load_libraries() -> None:
    import_module("replication.experiment.running.batches")


def _new_pool(count: int) -> Pool:
    variables = ONE_THREAD | {name: os.environ.get(name, value) for name, value in _KEPT_MEMORY.items()}
    return Pool(count, initializer=start_worker, initargs=(os.getpid(),), env=variables)


def _stop(pool: Pool) -> None:
    _await_hand_over(pool)
    pool.shutdown(kill_workers=True)


def _await_hand_over(pool: Pool) -> None:
    """loky's thread crashes if it is stopped before it has taken every job. It takes them in order."""
    deadline = time.monotonic() + _HAND_OVER_SECONDS
    with suppress(RuntimeError):  # a broken or stopped pool takes no job
        last = pool.submit(int)
        while not (last.running() or last.done()) and time.monotonic() < deadline:
            time.sleep(0.001)


def _pickled(jobs: list[Job]) -> list[bytes]:
    """With the user's classes and functions themselves, and not their names."""
    modules = [
        module for module in local_modules() if module.__name__ not in cloudpickle.list_registry_pickle_by_value()
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return [cloudpickle.dumps(job) for job in jobs]
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _run_pickled(job: bytes) -> None:
    pickle.loads(job)()
