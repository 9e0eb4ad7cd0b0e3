"""Clocks and gauges."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

FUZZYLASH = [sys.executable, "-m", "replication.cli"]


@dataclass
class Run:
    seconds: float
    gigabytes: float  # the largest resident size of any one process, sampled ten times a second
    own_gigabytes: float  # that of the first process
    unmapped_gigabytes: float  # the most that all its processes held at once, apart from mapped files


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def watched(*command: str, status: int = 0) -> Run:
    start, peak, own_peak, unmapped = time.perf_counter(), 0, 0, 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            sizes = [member.memory_info() for member in (process, *process.children(recursive=True))]
            peak, own_peak = max(peak, *(one.rss for one in sizes)), max(own_peak, sizes[0].rss)
            unmapped = max(unmapped, sum(one.rss - one.shared for one in sizes))
        time.sleep(0.1)
    if process.returncode != status:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Run(time.perf_counter() - start, peak / 1e9, own_peak / 1e9, unmapped / 1e9)


def row(what: str, ours: float, against: str, theirs: float | None) -> str:
    if theirs is None:
        return f"| {what} | {ours:.3g} s | {against}: not installed | |"
    return f"| {what} | {ours:.3g} s | {against}: {theirs:.3g} s | {theirs / ours:.1f}× |"


def alone(what: str, value: float, unit: str) -> str:
    return f"| {what} | {value:.3g} {unit} | | |"
