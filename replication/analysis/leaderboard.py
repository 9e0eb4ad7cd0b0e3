"""Methods ranked over several corpora."""

from dataclasses import dataclass
from string import ascii_lowercase

import pandas as pd

from replication.analysis.across_corpora import average_ranks, mean_intervals, pairwise_p, tied_groups
from replication.analysis.entries import KINDS, WHOLE, Entries, Part
from replication.analysis.statistics import ALPHA


@dataclass
class Board:
    # A row per entry: those that are ranked, the best first; those that lack a corpus; the ceilings and the floor.
    table: pd.DataFrame
    scores: pd.DataFrame  # the same rows, and a column per corpus
    p: pd.DataFrame  # between the ranked entries, after Holm's correction

    @property
    def ranked(self) -> pd.DataFrame:
        return self.table.loc[self.p.index]

    def tied_with(self, entry: str) -> list[str]:
        return [other for other, p in self.p[entry].items() if other != entry and p >= ALPHA]


def board(entries: Entries, part: Part = WHOLE, kind: str | None = None, corpus_kind: str | None = None) -> Board:
    """`kind` and `corpus_kind` choose the entries and the corpora. None takes all."""
    grid, kinds = entries.grid(part), entries.kinds
    competing, of_any_kind = (kinds.index[kinds.isin(chosen)] for chosen in ([kind] if kind else KINDS, KINDS))
    # A corpus that most entries lack would leave few to rank. All kinds decide that, as their means stand side by side.
    is_counted = grid.scores.loc[of_any_kind].count() >= max(len(of_any_kind) / 2, 1)
    corpora = [name for name, own in entries.corpora.items() if is_counted[name] and corpus_kind in (None, *own)]
    scores = grid.scores.loc[[*competing, *kinds.index[~kinds.isin(KINDS)]], corpora].astype(float)
    complete = scores[scores.notna().all(axis=1)] if corpora else scores[:0]
    ranked = _ranks(entries.metric.direction * complete[complete.index.isin(competing)])

    p = pairwise_p(complete.loc[ranked.index].to_numpy())
    low, high = (pd.Series(bound, complete.index) for bound in mean_intervals(complete.to_numpy()))
    outcomes = grid.outcomes[corpora].dropna(how="all")
    columns = {
        "kind": kinds,
        "corpora": scores.count(axis=1),
        **{name: ranked[name] for name in ("rank", "rank low", "rank high")},
        "group": pd.Series(_letters(tied_groups(p), len(p)), ranked.index, dtype=object),
        **{"score": complete.mean(axis=1), "score low": low, "score high": high},
        **{name: (outcomes == value).sum(axis=1) for name, value in (("wins", 1), ("ties", 0), ("losses", -1))},
        "seconds": grid.seconds.loc[complete.index, corpora].astype(float).mean(axis=1),
    }
    order = list(dict.fromkeys([*ranked.index, *scores.index]))
    table = pd.DataFrame({name: column.reindex(order) for name, column in columns.items()})
    return Board(table, scores.loc[table.index], pd.DataFrame(p, ranked.index, ranked.index))


def _ranks(merits: pd.DataFrame) -> pd.DataFrame:
    if merits.empty:
        return pd.DataFrame(columns=["rank", "rank low", "rank high"], dtype=float)
    ranks = average_ranks(-merits.to_numpy())
    low, high = mean_intervals(ranks)
    table = pd.DataFrame({"rank": ranks.mean(axis=1), "rank low": low, "rank high": high, "merit": merits.mean(axis=1)})
    return table.sort_values(["rank", "merit"], ascending=[True, False], kind="stable")


def _letters(groups: list[range], n: int) -> list[str]:
    symbols = [ascii_lowercase[i % 26] + "′" * (i // 26) for i in range(len(groups))]
    return ["".join(symbol for symbol, group in zip(symbols, groups, strict=True) if i in group) for i in range(n)]
