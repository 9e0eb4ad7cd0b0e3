"""A launcher that needs no Hydra: new processes on this machine, which get the user's code as it is in memory."""

import multiprocessing
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import cloudpickle
import joblib
from joblib.externals import loky
from joblib.parallel import LokyBackend

from replication.experiment.running.lifeline import ONE_THREAD, start_worker

Result = TypeVar("Result")
Job = Callable[[], None]
Launch = Callable[[list[Job]], None]


def run_here(jobs: list[Job]) -> None:
    for job in jobs:
        job()


class Workers:
    """Up to so many processes. They are never reused, since one might hold a module that has since been edited."""

    def __init__(self, most: int, loose_modules: Iterable[str] = ()) -> None:
        self._most, self._loose_modules = most, loose_modules
        self._pool: Any = None

    def fork(self, jobs: int) -> None:
        """Start them now, as copies of this process, which saves each its imports.

        That is safe only on Linux, and before the process has started a thread, taken a lock or run a user's code.
        """
        context = multiprocessing.get_context("fork")
        self._pool = ProcessPoolExecutor(min(self._most, jobs), context, start_worker, (os.getpid(),))
        self._pool.submit(int)  # all processes start with the first job

    def close(self) -> None:
        if isinstance(self._pool, ProcessPoolExecutor):
            for process in list(self._pool._processes.values()):
                process.kill()
            self._pool.shutdown()
        elif self._pool is not None:
            self._pool.shutdown(kill_workers=True)
        self._pool = None

    def launch(self, jobs: list[Job]) -> None:
        with closing(self):
            try:
                packed = _pickled(jobs, self._loose_modules)
            except (pickle.PicklingError, TypeError, AttributeError):  # such as a method that holds a connection
                return run_here(jobs)
            for _ in self.results([partial(_run_pickled, job) for job in packed]):
                pass

    def results(self, jobs: Sequence[Callable[[], Result]]) -> Iterator[Result]:
        """As they finish. Few jobs are handed over at a time, since loky cannot stop cleanly with a backlog."""
        if self._pool is None:
            count = min(self._most, len(jobs))
            self._pool = loky.ProcessPoolExecutor(
                count, initializer=start_worker, initargs=(os.getpid(),), env=ONE_THREAD
            )
        pool, waiting = self._pool, iter(jobs)
        running = {pool.submit(job) for job in islice(waiting, self._most)}
        while running:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in finished)
            running |= {pool.submit(job) for job in islice(waiting, len(finished))}


@contextmanager
def tied_joblib_workers() -> Iterator[None]:
    """While it lasts, the workers that joblib starts for another launcher end with this process too."""
    tied = partial(LokyBackend, initializer=start_worker, initargs=(os.getpid(),))
    joblib.register_parallel_backend("loky", tied)
    try:
        yield
    finally:
        joblib.register_parallel_backend("loky", LokyBackend)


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
