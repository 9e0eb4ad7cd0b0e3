"""Reading the tables and reports of earlier releases. The rest of the code sees only the current format."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from replication.analysis.tables.method_settings import method_settings, shipped_flat
from replication.analysis.tables.settings import with_widths
from replication.analysis.tables.sharing import shareable
from replication.analysis.tables.traits import traits
from replication.experiment.cell import Cell
from replication.experiment.reduction import sliced_width
from replication.experiment.store.record import CorpusFacts

if TYPE_CHECKING:
    from replication.analysis.tables.results import Tables


def upgraded(tables: "Tables") -> "Tables":
    results, diagnostics = tables.results, tables.diagnostics
    if "width" not in results and "fitted_dim" in diagnostics:  # which is the median over the folds
        nested = results[results["reducer"].map(lambda name: "_nested_" in shipped_flat("reducer").get(name, {}))]
        slices = dict(zip(nested["cell"], nested["dim"], strict=True))
        slices |= {key: sliced_width(cell) for key, cell in tables.cells.items()}
        results = with_widths(results, np.ceil(diagnostics.groupby("cell")["fitted_dim"].max()), slices)
    if "uses_labels" in diagnostics:  # the first release recorded some supervised reducers as unsupervised
        denied = diagnostics["cell"][diagnostics["uses_labels"] == 0]
        wrong = diagnostics["cell"].isin([key for key in denied if _got_labels(tables.cells.get(key))])
        diagnostics = diagnostics.assign(uses_labels=diagnostics["uses_labels"].mask(wrong, 1))
    # The first release named outdated cells in study.json alone, and results.csv may come without that.
    is_outdated = results["cell"].isin(tables.about.outdated) | (results.get("outdated", 0) == 1)
    if is_outdated.any():
        results = results.assign(outdated=is_outdated.astype(int))
    corpora = {digest: _with_kind(facts) for digest, facts in tables.about.corpora.items()}
    about = replace(tables.about, outdated=sorted(set(results["cell"][is_outdated])), corpora=corpora)
    return shareable(replace(tables, results=results, diagnostics=diagnostics, about=about))


def _with_kind(facts: CorpusFacts) -> CorpusFacts:
    """Up to format 2, only the reader's note says that a user's file held a matrix."""
    return replace(facts, is_matrix=facts.is_matrix or ": a matrix" in "".join(facts.notes[:1]))


def _got_labels(cell: Cell | None) -> bool:
    """Whether its protocol hands labels to the reducer, and the reducer cannot be fitted without."""
    if cell is None or cell.protocol.settings.get("reduce_whole_corpus"):
        return False
    return traits(method_settings({}, cell))["uses_labels"] == 1


def files_without_ledger(folder: Path) -> set[str]:
    """Those of an earlier release's report, or of one that lost its hidden files, as a committed one has.

    Its pages are known by their section on provenance, and they name its figures and tables.
    """
    names = set[str]()
    for name, heading in (("README.md", "\n## Provenance\n"), ("index.html", ">Provenance</h2>")):
        page = (folder / name).read_text("utf-8", "replace") if (folder / name).is_file() else ""
        if heading not in page or not (folder / "study.json").exists():
            continue
        names |= {name}
        for figure in re.findall(r"\]\((figures/.+?)\.png\)", page):
            # The page does not show a figure's single panels, whose names end with a letter.
            names |= {f"{figure}{panel}.{kind}" for panel in ("", *"abcd") for kind in ("png", "pdf", "csv")}
        for download in re.findall(r'download="(.+?)"', page):
            stem = Path(download).stem
            names |= {f"figures/{download}", f"figures/{stem}.png", f"tables/{stem}.csv", f"tables/{stem}.tex"}
    return names
