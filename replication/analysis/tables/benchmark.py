"""A study's results among the benchmark's, which ship with the package."""

from dataclasses import replace

import numpy as np
import pandas as pd

from replication.analysis.scoring.packed_predictions import PackedPredictions
from replication.analysis.tables.migration import upgraded
from replication.analysis.tables.results import OUTCOMES, SIZES, About, Tables
from replication.analysis.tables.settings import setting_rows
from replication.errors import InputError
from replication.experiment import shipped
from replication.experiment.cell import Cell

_HOW = "Run it with experiment=benchmark, and change only reducer, tokens, weighting, dim, classifier or dataset."


def with_benchmark(own: Tables) -> Tables:
    """If both have the same cell, the study's result is used."""
    if not (shipped.BENCHMARK / "results.csv").is_file():
        raise InputError(f"{shipped.BENCHMARK} lacks the benchmark's results. Run make benchmark, or install again.")
    theirs = Tables.read(shipped.BENCHMARK)
    if set(own.results["cell"]) - set(own.cells):
        raise InputError(
            "Checking a study against the benchmark needs its records, or the cells.jsonl.gz of its report."
        )
    references = {cell.dataset.name: (cell_id, cell) for cell_id, cell in theirs.cells.items()}
    for cell_id, cell in own.cells.items():
        if cell_id not in own.about.outdated:
            reference_id, reference = references.get(cell.dataset.name) or next(iter(references.values()))
            _check(cell, reference)
            if cell.dataset.name in references and cell_id in own.predictions:
                rows = own.predictions.predictions(cell_id).row, theirs.predictions.predictions(reference_id).row
                if not np.array_equal(*rows):
                    raise InputError(f"{cell.title} was tested on other documents than the benchmark's. {_HOW}")
    # A correction gives a cell another ID. With or without one, the study's cell takes the place of the benchmark's.
    shipped_ids = {replace(cell, corrections=[]).id: key for key, cell in theirs.cells.items()}
    repeated = {key: shipped_ids.get(replace(cell, corrections=[]).id) for key, cell in own.cells.items()}
    replaced = set(repeated.values())
    others = {key: cell for key, cell in theirs.cells.items() if key not in replaced}
    merged = _merged(own, replace(theirs, cells=others)) if others else own
    is_theirs = merged.results["cell"].isin(others) | merged.results["cell"].map(repeated).notna()
    marked = merged.results.assign(from_benchmark=is_theirs.astype(int))
    return upgraded(replace(merged, results=marked))


def _check(cell: Cell, reference: Cell) -> None:
    if cell.dataset.benchmark is None or cell.task != reference.task:
        raise InputError(f"{cell.title} does not follow the benchmark's protocol. {_HOW}")
    versions = [(one.dataset.benchmark or {}).get("version") for one in (cell, reference)]
    if versions[0] != versions[1] or cell.methods_version != reference.methods_version:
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


def _merged(own: Tables, theirs: Tables) -> Tables:
    cells = theirs.cells | own.cells

    def both(name: str) -> pd.DataFrame:
        others = getattr(theirs, name)
        frames = [others[others["cell"].isin(theirs.cells)], getattr(own, name)]
        return pd.concat([frame for frame in frames if len(frame)] or frames[1:], ignore_index=True)

    # Which settings get a column depends on all the cells.
    settings = pd.DataFrame(setting_rows(list(cells.values())), pd.Index(cells, name="cell")).reset_index()
    outcomes = both("results")
    results = settings.merge(outcomes.filter(["cell", *OUTCOMES, "width", *SIZES]), on="cell")
    if "width" in results:  # a table without the column has none that differs from its dim
        results["width"] = results["width"].fillna(results["dim"].where(results["dim"] > 0))
    packed = PackedPredictions.gathered(
        (cell, own.predictions if cell in own.cells else theirs.predictions) for cell in cells
    )
    about = _both_about(own.about, theirs.about)
    return Tables(results, both("diagnostics"), tuning=both("tuning"), cells=cells, about=about, predictions=packed)


def _both_about(own: About, theirs: About) -> About:
    """Environments and warnings count runs, so a cell that both ran counts in each."""
    warnings = theirs.warnings | own.warnings
    for kind in theirs.warnings.keys() & own.warnings.keys():
        warnings[kind] = own.warnings[kind] | {"cells": own.warnings[kind]["cells"] + theirs.warnings[kind]["cells"]}
    return replace(
        own,
        commands=list(dict.fromkeys([*theirs.commands, *own.commands])),
        environments=[*theirs.environments, *own.environments],
        corpora=theirs.corpora | own.corpora,
        warnings=warnings,
    )
