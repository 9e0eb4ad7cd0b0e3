"""Methods ranked over several corpora: which corpora count, and the resulting ranks and differences."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, partial
from string import ascii_lowercase

import numpy as np
import pandas as pd

from replication.analysis.compare.entries import COSTS, KINDS, UNREDUCED, WHOLE, Entries, Part
from replication.analysis.inference.across_corpora import (
    average_ranks,
    best_elsewhere,
    can_reject,
    difference_intervals,
    mean_intervals,
    pairwise_p,
    tied_groups,
)
from replication.analysis.inference.statistics import ALPHA, Estimate
from replication.analysis.tables.keys import Key
from replication.corpora.catalogue import entries as catalogue

CONFIRMATION, DEVELOPMENT = "confirmation", "development"


@dataclass
class Board:
    entries: Entries
    part: Part
    # A row per entry: those that are ranked, the best first; those that lack a corpus; those that are only shown.
    table: pd.DataFrame
    scores: pd.DataFrame  # the same rows, and a column per corpus

    @cached_property
    def ranked(self) -> pd.DataFrame:
        return self.table[self.table["rank"].notna()]

    @property
    def unreduced(self) -> Key | None:
        """The entry of the unreduced vectors, if it has the same corpora and classifiers as the ranked ones."""
        cells = self.entries.cells
        own = cells[cells["is_unreduced"] & (cells["kind"] == UNREDUCED)]
        own = own.sort_values("from_benchmark", ascending=False, kind="stable")["entry"].unique()
        return next((entry for entry in own if pd.notna(self.table["score"][entry])), None)

    @property
    def can_be_tested(self) -> bool:
        return can_reject(len(self.ranked), self.scores.shape[1])

    @cached_property
    def p(self) -> pd.DataFrame:
        """Between the ranked entries, after Holm's correction."""
        index = self.ranked.index
        return pd.DataFrame(pairwise_p(self.scores.loc[index].to_numpy()), index, index)

    def tied_with(self, entry: Key) -> list[Key]:
        return [other for other, p in zip(self.p, self.p[entry], strict=True) if other != entry and p >= ALPHA]

    def groups(self) -> pd.Series:
        """Letters that the ranked entries share if they do not differ significantly. None if no test could tell."""
        found = tied_groups(self.p.to_numpy()) if self.can_be_tested else []
        symbols = [ascii_lowercase[i % 26] + "′" * (i // 26) for i in range(len(found))]
        letters = ["".join(s for s, own in zip(symbols, found, strict=True) if i in own) for i in range(len(self.p))]
        return pd.Series([own or None for own in letters], self.p.index, object)

    def record(self, entry: Key) -> dict[str, float]:
        """The numbers of corpora on which it is significantly ahead of the baseline, tied with it, and behind it."""
        found = np.array([self.entries.outcome(split, entry, self.part) for split in self.scores])
        counts = {"wins": (found == 1).sum(), "ties": (found == 0).sum(), "losses": (found == -1).sum()}
        return dict.fromkeys(counts, np.nan) if np.isnan(found).all() else counts

    def close_to_the_first(self) -> list[Key]:
        """The ranked entries whose difference from the first has an interval that reaches 0."""
        merits = self.entries.metric.direction * self.scores.loc[self.ranked.index].to_numpy()
        return self.ranked.index[1:][~(difference_intervals(merits[0] - merits[1:])[0] > 0)].tolist()


def board(entries: Entries, part: Part = WHOLE, kind: str | None = None, among: Collection[Key] | None = None) -> Board:
    """`kind` chooses the entries, and `among` the corpora. None takes all."""
    grid, keys, kinds = entries.grid(part), np.array(list(entries.kinds)), np.array(list(entries.kinds.values()))
    any_kind, competes = np.isin(kinds, KINDS), np.isin(kinds, kind or KINDS)
    # A corpus that most entries lack would leave few to rank. Entries of every kind count, so that boards agree.
    has_score = np.isfinite(grid[0, any_kind])
    counted = has_score.sum(axis=0) >= max(has_score.any(axis=1).sum() / 2, 1)
    costs = _mean_costs(grid[1:, :, counted], any_kind)
    counted &= [among is None or split in among for split in entries.corpora]
    scores = grid[0][:, counted]
    complete = np.flatnonzero(~np.isnan(scores).any(axis=1) & counted.any())
    ranked, numbers = complete[competes[complete]], dict[str, np.ndarray]()

    def fill(name: str, rows: np.ndarray, values: np.ndarray, intervals: Callable = mean_intervals) -> None:
        own = np.full((3, len(keys)), np.nan)
        if len(rows):
            own[:, rows] = values.mean(axis=1), *intervals(values)
        numbers.update(zip((name, f"{name} low", f"{name} high"), own, strict=True))

    merits = entries.metric.direction * scores[ranked]
    fill("rank", ranked, average_ranks(-merits))
    fill("score", complete, scores[complete])
    baseline = [row for row in complete if keys[row] == entries.baseline]
    others = np.setdiff1d(complete, baseline) if baseline else complete[:0]
    fill("difference", others, scores[others] - scores[baseline or others], partial(_possible_differences, entries))
    ranked = ranked[np.lexsort([-merits.sum(axis=1), numbers["rank"][ranked]])]
    order = list(dict.fromkeys([*ranked, *np.flatnonzero(competes), *np.flatnonzero(~any_kind)]))
    columns = {"kind": kinds, "corpora": (~np.isnan(scores)).sum(axis=1), **numbers, **costs}
    table = pd.DataFrame({name: values[order] for name, values in columns.items()}, keys[order])
    return Board(
        entries, part, table, pd.DataFrame(scores[order], table.index, np.array(list(entries.corpora))[counted])
    )


def _possible_differences(entries: Entries, differences: np.ndarray) -> np.ndarray:
    """Student's interval on two corpora can be wider than any difference of the metric."""
    return entries.metric.clipped_difference(difference_intervals(differences))


def _mean_costs(costs: np.ndarray, is_ranked: np.ndarray) -> dict[str, np.ndarray]:
    """Over the corpora on which the most entries were timed, so that all the means are for the same corpora."""
    timed = np.isfinite(costs[:, is_ranked]).sum(axis=1)
    counts = timed[0] if timed[0].any() else timed[-1]
    if not counts.any():
        return dict.fromkeys(COSTS, np.full(costs.shape[1], np.nan))
    return dict(zip(COSTS, costs[:, :, counts == counts.max()].mean(axis=2), strict=True))


@dataclass
class Lead:
    """Of the first entry over the unreduced vectors."""

    entry: Key
    size: int | None
    estimate: Estimate
    highest: tuple[Key, int | None]  # the entry and size with the best mean score, which need not rank first


def lead_over_unreduced(boards: list[Board]) -> Lead | None:
    """For boards of one task that differ only in their size. The entry and size with the best mean rank count.

    The first owes some of its lead to luck. So the interval is widened to cover that of a choice which has no such
    luck: on each corpus, the entry that ranks first on the others, at any size or at the first's own.
    """
    boards = [one for one in boards if len(one.ranked) and one.scores.columns.equals(boards[0].scores.columns)]
    if not boards or (unreduced := boards[0].unreduced) is None:
        return None
    candidates = [(entry, one.part.size) for one in boards for entry in one.ranked.index]
    leads = np.vstack([one.scores.loc[one.ranked.index] for one in boards]) - boards[0].scores.loc[unreduced].to_numpy()
    merits = boards[0].entries.metric.direction * leads
    first = np.lexsort([-merits.sum(axis=1), average_ranks(-merits).sum(axis=1)])[0]
    entry, size = candidates[first]
    of_that_size = np.flatnonzero([own == size for _, own in candidates])
    choices = [best_elsewhere(merits), of_that_size[best_elsewhere(merits[of_that_size])]]
    chosen = [leads[first], *(leads[rows, range(leads.shape[1])] for rows in choices)]
    lows, highs = _possible_differences(boards[0].entries, np.array(chosen))
    estimate = Estimate(leads[first].mean(), lows.min(), highs.max(), p=np.nan)
    return Lead(entry, size, estimate, candidates[merits.sum(axis=1).argmax()])


def corpus_sets(entries: Entries) -> dict[str, list[Key]]:
    """The corpora of each kind, such as short texts. A kind that all of them have is left out."""
    sets: dict[str, list[Key]] = {CONFIRMATION: [], DEVELOPMENT: []}
    for split, dataset in entries.cells.drop_duplicates("split")[["split", "dataset"]].to_numpy():
        known = catalogue().get(dataset)
        for kind in [DEVELOPMENT if known.development else CONFIRMATION, *known.kinds] if known else ["other"]:
            sets.setdefault(kind, []).append(split)
    return {kind: own for kind, own in sets.items() if 0 < len(own) < len(entries.corpora)}
