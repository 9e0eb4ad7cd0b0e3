"""Setting up a worker. This imports nothing heavy, so that it takes effect as soon as the worker starts."""

import gc
import os
import signal
import threading
import time
from functools import cache

# Workers start with one thread each, whatever libraries a user's method brings.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def start_worker(sweep_pid: int) -> None:
    end_with_parent(sweep_pid)
    collect_garbage_seldom()


def collect_garbage_seldom() -> None:
    """Our libraries create a million lasting objects as they load, which Python would otherwise scan many times."""
    gc.set_threshold(100_000)


@cache
def end_with_parent(pid: int) -> None:
    """Leave Ctrl-C to the sweep, and don't outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == pid:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
