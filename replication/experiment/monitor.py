"""Watching a study's folder while workers fill it: progress for the user, records for MLflow."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from replication.experiment.cell import Cell
from replication.experiment.study import Study
from replication.experiment.tracking import Tracker

_POLL_SECONDS, _LOG_LINE_SECONDS = 0.5, 30


@contextmanager
def watching(study: Study, cells: list[Cell], tracker: Tracker) -> Iterator[None]:
    console, stop = Console(stderr=True), threading.Event()
    columns = (BarColumn(), "{task.description}", TimeElapsedColumn(), "left:", TimeRemainingColumn())
    progress = Progress(
        TextColumn("Running"), *columns, console=console, speed_estimate_period=3600, disable=not console.is_terminal
    )
    task = progress.add_task(f"0/{len(cells)} cells", total=_work(cells))

    def watch() -> None:
        pending, last_line, tracking = {cell.id: cell for cell in cells}, time.monotonic(), True
        while not stop.wait(_POLL_SECONDS):
            records = [record for cell_id in study.record_ids() & pending.keys() if (record := study.read(cell_id))]
            for cell_id in [record.cell.id for record in records] + list(study.failure_ids()):
                pending.pop(cell_id, None)
            count = f"{len(cells) - len(pending)}/{len(cells)} cells"
            progress.update(task, description=count, completed=_work(cells) - _work(pending.values()))
            if not console.is_terminal and time.monotonic() - last_line > _LOG_LINE_SECONDS:
                left, last_line = progress.tasks[0].time_remaining, time.monotonic()
                estimate = f", about {left / 60:.1f} min left" if left else ""
                console.print(count + estimate)
            try:
                if tracking:
                    tracker.send(takewhile(lambda _: not stop.is_set(), records))
            except Exception:  # the sweep tries once more at its end, and reports the cause then
                tracking = False

    thread = threading.Thread(target=watch, daemon=True)
    with progress:
        thread.start()
        try:
            yield
            progress.update(task, description=f"{len(cells)}/{len(cells)} cells", completed=_work(cells))
        finally:
            stop.set()
            thread.join()


def _work(cells: Iterable[Cell]) -> int:
    """A rough cost. Large dims run first, so counting cells would overstate the time left."""
    return sum(40 + cell.dim for cell in cells)
