import multiprocessing
import threading
from concurrent.futures import wait

import pytest

from replication.experiment.running import workers


@pytest.mark.slow
def test_ctrl_c_just_after_a_job_was_handed_over_breaks_no_thread(monkeypatch):
    crashes, waits = [], []

    def interrupted_on_second_call(futures, **options):
        waits.append(futures)
        if len(waits) % 2 == 0:
            raise KeyboardInterrupt
        return wait(futures, **options)

    monkeypatch.setattr(threading, "excepthook", crashes.append)
    monkeypatch.setattr(workers, "wait", interrupted_on_second_call)
    for _ in range(5):
        with pytest.raises(KeyboardInterrupt):
            list(workers.worker_results(1, [int, int]))
    assert not crashes


def test_early_workers_end_when_planning_fails():
    with pytest.raises(ValueError), workers.early_workers(2):
        started = set(multiprocessing.active_children())
        raise ValueError
    assert len(started) >= 2 and len(started - set(multiprocessing.active_children())) == 2
