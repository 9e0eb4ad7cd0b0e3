"""A study's results among the benchmark's, which ship with the package."""

from dataclasses import replace

import numpy as np

from replication.analysis.tables.merging import merged
from replication.analysis.tables.migration import upgraded
from replication.analysis.tables.results import TIMES, Tables
from replication.errors import InputError
from replication.experiment import shipped
from replication.experiment.cell import Cell

# Version 2 added tasks and rivals. It classifies exactly as version 1 did.
_COMPARABLE_VERSIONS = (1, 2)
_HOW = (
    "Run it with experiment=benchmark, and change only reducer, quantiser, tokens, weighting, dim, bytes, classifier, "
    "task or dataset."
)


def shipped_tables() -> Tables:
    if not (shipped.BENCHMARK / "results.csv").is_file():
        raise InputError(f"{shipped.BENCHMARK} lacks the benchmark's results. Run make benchmark, or install again.")
    return Tables.read(shipped.BENCHMARK)


def with_benchmark(own: Tables) -> Tables:
    """With the benchmark's results for the study's tasks and corpora. If both have a cell, the study's is used."""
    check_protocol(own, theirs := shipped_tables())
    # A correction gives a cell another ID. With or without one, the study's cell takes the place of the benchmark's.
    shipped_ids = {replace(cell, corrections=[]).id: key for key, cell in theirs.cells.items()}
    repeated = {key: shipped_ids.get(replace(cell, corrections=[]).id) for key, cell in own.cells.items()}
    entered, replaced = set(map(_board_and_corpus, own.cells.values())), set(repeated.values())
    rivals = {key: cell for key, cell in theirs.cells.items() if _board_and_corpus(cell) in entered} or theirs.cells
    others = {key: cell for key, cell in rivals.items() if key not in replaced}
    both = merged(with_comparable_times(own, theirs), replace(theirs, cells=others)) if others else own
    is_theirs = both.results["cell"].isin(others) | both.results["cell"].map(repeated).notna()
    return upgraded(replace(both, results=both.results.assign(from_benchmark=is_theirs.astype(int))))


def with_comparable_times(own: Tables, theirs: Tables) -> Tables:
    """Without the times of another machine than the benchmark's. A cell that it has too gets its times instead."""
    if not theirs.about.timed_on or {made.machine for made in own.about.environments} == {theirs.about.timed_on}:
        return own
    times = theirs.diagnostics.set_index("cell").filter(TIMES)
    return replace(own, diagnostics=own.diagnostics.drop(columns=list(TIMES), errors="ignore").join(times, on="cell"))


def check_protocol(own: Tables, theirs: Tables) -> None:
    """Refuse a study whose scores cannot be compared with the benchmark's."""
    if set(own.results["cell"]) - set(own.cells):
        raise InputError(
            "Checking a study against the benchmark needs its records, or the cells.jsonl.gz of its report."
        )
    of_task = {cell.task.name: cell for cell in theirs.cells.values()}
    references = {(cell.task.name, cell.dataset.name): key for key, cell in theirs.cells.items()}
    for key, cell in own.cells.items():
        if key in own.about.outdated:
            continue
        same = references.get((cell.task.name, cell.dataset.name))
        _check(cell, theirs.cells[same] if same else of_task.get(cell.task.name))
        if same and key in own.predictions:
            rows = own.predictions.predictions(key).row, theirs.predictions.predictions(same).row
            if not np.array_equal(*rows):
                raise InputError(f"{cell.title} was tested on other documents than the benchmark's. {_HOW}")


def _board_and_corpus(cell: Cell) -> tuple[str, bool, str]:
    is_pretrained = cell.reducer.is_pretrained or (cell.tokens.is_pretrained and not cell.reducer.reads_text)
    return cell.task.name, is_pretrained, cell.dataset.name


def _check(cell: Cell, reference: Cell | None) -> None:
    if cell.dataset.benchmark is None or reference is None or cell.task != reference.task:
        raise InputError(f"{cell.title} does not follow the benchmark's protocol. {_HOW}")
    versions = [(one.dataset.benchmark or {}).get("version") for one in (cell, reference)]
    if versions[0] not in _COMPARABLE_VERSIONS or cell.methods_version != reference.methods_version:
        raise InputError(
            f"{cell.title} has version {versions[0]} of the protocol and {cell.methods_version} of the methods; the "
            f"benchmark has {versions[1]} and {reference.methods_version}. Run it again with this release, into a new "
            "output."
        )
    if (cell.protocol.settings, cell.seed) != (reference.protocol.settings, reference.seed):
        raise InputError(
            f"{cell.title} has another split than the benchmark, because its protocol or seed differs. {_HOW}"
        )
    if cell.dataset.name == reference.dataset.name and cell.corpus != reference.corpus:
        raise InputError(
            f"The corpus {cell.dataset.name} is not the benchmark's: its digest is {cell.corpus[:12]}, not "
            f"{reference.corpus[:12]}. Leave its dataset.* keys as they are, and check it with fuzzylash corpora "
            "--fetch."
        )
