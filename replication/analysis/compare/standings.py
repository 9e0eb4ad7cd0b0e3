"""Methods ranked over several corpora: which corpora count, and the resulting ranks and differences."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, partial
from string import ascii_lowercase

import numpy as np
import pandas as pd

from replication.analysis.compare.entries import COSTS, KINDS, WHOLE, Entries, Part
from replication.analysis.inference.across_corpora import (
    average_ranks,
    best_elsewhere,
    can_reject,
    difference_intervals,
    mean_intervals,
    pairwise_p,
    tied_groups,
)
from replication.analysis.inference.statistics import Estimate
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
    left_out: list[Key]  # the rivals that are not ranked, since they lack a size, a classifier or a corpus

    @cached_property
    def ranked(self) -> pd.DataFrame:
        return self.table[self.table["rank"].notna()]

    def place(self, entry: object) -> int | None:
        return self.ranked.index.tolist().index(entry) + 1 if entry in self.ranked.index else None

    @cached_property
    def unreduced(self) -> Key | None:
        """The entry of the unreduced vectors, if it has the same corpora and classifiers as the ranked ones."""
        return next((entry for entry in self.entries.unreduced if pd.notna(self.table["score"][entry])), None)

    @property
    def can_be_tested(self) -> bool:
        return can_reject(len(self.ranked), self.scores.shape[1])

    @cached_property
    def p(self) -> pd.DataFrame:
        """Between the ranked entries, after Holm's correction."""
        index = self.ranked.index
        return pd.DataFrame(pairwise_p(self.scores.loc[index].to_numpy()), index, index)

    def groups(self) -> pd.Series:
        """Letters that the ranked entries share if they do not differ significantly. None if no test could tell."""
        found = tied_groups(self.p.to_numpy()) if self.can_be_tested else []
        symbols = [ascii_lowercase[i % 26] + "′" * (i // 26) for i in range(len(found))]
        letters = ["".join(s for s, own in zip(symbols, found, strict=True) if i in own) for i in range(len(self.p))]
        return pd.Series([own or None for own in letters], self.p.index, object)

    def records(self) -> pd.DataFrame:
        """The numbers of corpora on which each entry is significantly ahead of the baseline, tied, and behind."""
        # By corpus, since only the latest corpus's resamples are kept.
        by_corpus = [
            [self.entries.outcome(split, entry, self.part) for entry in self.table.index] for split in self.scores
        ]
        outcomes = pd.DataFrame(by_corpus, columns=self.table.index)
        counts = {name: (outcomes == sign).sum() for name, sign in (("wins", 1), ("ties", 0), ("losses", -1))}
        return pd.DataFrame(counts).astype(float).where(outcomes.notna().any(), axis=0)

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
    counted &= [among is None or split in among for split in entries.corpora]
    costs = _mean_costs(grid[1:, :, counted], any_kind)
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
    by_corpus = pd.DataFrame(scores[order], table.index, np.array(list(entries.corpora))[counted])
    return Board(entries, part, table, by_corpus, keys[np.setdiff1d(np.flatnonzero(competes), ranked)].tolist())


def _possible_differences(entries: Entries, differences: np.ndarray) -> np.ndarray:
    """Student's interval on two corpora can be wider than any difference of the metric."""
    return entries.metric.clipped_difference(difference_intervals(differences))


def _mean_costs(costs: np.ndarray, is_ranked: np.ndarray) -> dict[str, np.ndarray]:
    """Over the corpora on which the most entries were measured, so that all the means are for the same corpora."""
    means = {}
    for name, values in zip(COSTS, costs, strict=True):
        counts = np.isfinite(values[is_ranked]).sum(axis=0)
        means[name] = values[:, counts == counts.max()].mean(axis=1) if counts.any() else np.full(len(values), np.nan)
    return means


def lead_over_unreduced(found: Board) -> Estimate | None:
    """Of the first entry, which owes some of its lead to luck.

    So the interval is widened to cover that of a choice which has no such luck: on each corpus, the entry that ranks
    first on the others.
    """
    if found.ranked.empty or found.unreduced is None:
        return None
    leads = found.scores.loc[found.ranked.index].to_numpy() - found.scores.loc[found.unreduced].to_numpy()
    unlucky = leads[best_elsewhere(found.entries.metric.direction * leads), range(leads.shape[1])]
    lows, highs = _possible_differences(found.entries, np.array([leads[0], unlucky]))
    return Estimate(leads[0].mean(), lows.min(), highs.max(), p=np.nan)


def corpus_sets(entries: Entries) -> dict[str, list[Key]]:
    """The corpora of each kind, such as short texts. A kind that all of them have is left out."""
    sets: dict[str, list[Key]] = {CONFIRMATION: [], DEVELOPMENT: []}
    for split, dataset in entries.cells.drop_duplicates("split")[["split", "dataset"]].to_numpy():
        known = catalogue().get(dataset)
        for kind in [DEVELOPMENT if known.development else CONFIRMATION, *known.kinds] if known else ["other"]:
            sets.setdefault(kind, []).append(split)
    return {kind: own for kind, own in sets.items() if 0 < len(own) < len(entries.corpora)}
