"""A study's leaderboards. The benchmark has one for each task and input, and for dimensions or for bytes."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.entries import Entries, Part
from replication.analysis.compare.standings import Board, board
from replication.analysis.compare.view import View, by
from replication.analysis.tables.keys import Key

TERMS, EMBEDDINGS = "terms", "embeddings"
_FEWEST_CORPORA = 3  # the interval of a mean over two says nothing
_RANKED_SEPARATELY = (
    "are ranked separately, because they share no validation split that could choose among them. The best of several "
    "settings looks better on the test set than it is. Run task=classify too, and report the setting that it chooses."
)


@dataclass(eq=False)
class Leaderboard:
    entries: Entries
    input: str = ""  # TERMS or EMBEDDINGS; "" if they are ranked together

    @property
    def task(self) -> str:
        return self.entries.cells["task"].iloc[0]

    @property
    def name(self) -> str:
        """For its files."""
        if not self.input:
            return "leaderboard"
        return f"{'compression_' if self.entries.by_bytes else ''}{self.task}_{self.input}"

    @property
    def purpose(self) -> str:
        shown = names.shown("task", self.task)
        return f"compression for {shown}" if self.entries.by_bytes else shown

    @property
    def title(self) -> str:
        return f"{self.purpose} on {self.input}" if self.input else self.purpose

    @property
    def unit(self) -> str:
        return "bytes" if self.entries.by_bytes else "dimensions"

    @cached_property
    def model(self) -> Key | None:
        """The classifier that it is shown with, unless a reader chooses another. Terms and embeddings may differ."""
        return self.entries.models[0] if self.input and self.task == "classify" else None

    @cached_property
    def by_size(self) -> dict[int, Board]:
        return {size: board(self.entries, Part(size, self.model)) for size in self.entries.sizes}

    @property
    def usual_size(self) -> int | None:
        return self.entries.sizes[(len(self.entries.sizes) - 1) // 2] if self.entries.sizes else None


def leaderboards(view: View) -> list[Leaderboard]:
    """If some cells are the benchmark's own, a board has only the corpora that those have."""
    found, has_shipped = [], view.cells["from_benchmark"].any()
    for by_bytes in (False, True):
        for own in view.by_task().values():
            for is_pretrained in (False, True):
                cells = own.cells[own.cells["is_pretrained"] == is_pretrained]
                if has_shipped:
                    cells = cells[cells["corpus"].isin(cells["corpus"][cells["from_benchmark"]])]
                is_reference = cells["is_unreduced"] | cells["is_bm25"] | cells["is_constant"]
                competes = ~is_reference & (cells["is_quantised"] == by_bytes)
                if competes.any():
                    usual = "pca" if is_pretrained and not by_bytes else "svd"
                    shown = replace(_only(own, cells[competes | is_reference]), baseline=view.baseline or usual)
                    entries = Entries(shown, own.metric or own.scorer.across_corpora, has_one_input=True)
                    found.append(Leaderboard(entries, EMBEDDINGS if is_pretrained else TERMS))
    return found


def study_leaderboards(view: View) -> list[Leaderboard]:
    """One for each task that ranks several methods on enough corpora. Under a budget, methods share no dims."""
    found = []
    for of_task in view.by_task().values():
        cells, usual = of_task.cells, of_task.scorer.across_corpora
        if cells["corpus"].nunique() >= _FEWEST_CORPORA and not cells["is_quantised"].any():
            has_usual = usual.name in cells and cells[usual.name].notna().all()
            entries = Entries(of_task, usual if has_usual and not of_task.metric else of_task.main_metric)
            if entries.ranked["entry"].nunique() > 1 and board(entries).scores.shape[1] >= _FEWEST_CORPORA:
                found.append(Leaderboard(entries))
    return found


def _only(view: View, cells: pd.DataFrame) -> View:
    """With their settings at every dim, also those that another of equal width stands for."""
    settings = view.settings.merge(cells[["condition", "method"]].drop_duplicates())
    return view.only(settings["cell"])


def with_validated_settings(view: View) -> tuple[View, list[str]]:
    """Of a user's method with several settings, only the best on the validation split stays. The notes say which."""
    own, dropped, notes = view.settings[~view.settings["from_benchmark"]], list[str](), []
    # A reducer's setting is chosen first, since it also serves before a quantiser.
    for key, same in (("reduction", ["reducer"]), ("family", ["reduction", "quantiser"])):
        for *_, variants in by(own[~own["cell"].isin(dropped)], *same, "is_pretrained"):
            if (n := variants[key].nunique()) == 1:
                continue
            if best := _best_on_validation(view, variants, key):
                dropped += variants["cell"][variants[key] != best].tolist()
                notes.append(f"Of {n} settings, {best} is the best on the validation splits, so it alone is ranked.")
            else:
                notes.append(f"Warning: {names.enumerated(variants[key].unique(), 3)} {_RANKED_SEPARATELY}")
    return view.without(dropped) if dropped else view, notes


def _best_on_validation(view: View, variants: pd.DataFrame, key: str) -> Key | None:
    rows = view.validation[view.validation["cell"].isin(variants["cell"])].reindex(columns=[*variants, "macro_f1"])
    where = ["condition", "requested_dim", "model", "quantiser"]
    # Only where all of them ran, so that none gains by lacking a hard corpus.
    scores = rows.pivot_table("macro_f1", where, key, sort=False).dropna()
    if scores.empty or scores.shape[1] < variants[key].nunique():
        return None
    return scores.columns[scores.mean().to_numpy().argmax()]
