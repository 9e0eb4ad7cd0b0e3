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


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def watched(*command: str) -> Run:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, *(member.memory_info().rss for member in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Run(time.perf_counter() - start, peak / 1e9)


def row(what: str, ours: float, against: str, theirs: float | None, target: float) -> str:
    """A line of the table, for a target that is a ratio of times."""
    if theirs is None:
        return f"| {what} | {ours:.3g} s | {against} | | {target:g}× | skipped: not installed |"
    ratio = theirs / ours
    return (
        f"| {what} | {ours:.3g} s | {against}: {theirs:.4g} s | {ratio:.1f}× "
        f"| {target:g}× | {verdict(ratio >= target)} |"
    )


def bounded(what: str, value: float, limit: float, unit: str) -> str:
    return f"| {what} | {value:.3g} {unit} | | | under {limit:g} {unit} | {verdict(value < limit)} |"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"
