"""Who competes on a leaderboard, on which corpora, and with which cells."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from string import ascii_lowercase

import numpy as np
import pandas as pd

from replication.analysis import names
from replication.analysis.compare.against_baseline import choose_baseline
from replication.analysis.compare.averages import averaged_models
from replication.analysis.compare.view import View, by
from replication.analysis.inference.across_corpora import average_ranks, mean_intervals, pairwise_p, tied_groups
from replication.analysis.inference.bootstrap import Pairing
from replication.analysis.inference.statistics import ALPHA
from replication.analysis.scoring.metrics import Metric
from replication.corpora.catalogue import entries as catalogue

UNSUPERVISED, SUPERVISED, PRETRAINED, UNSTATED = KINDS = ("unsupervised", "supervised", "pretrained", "not stated")
CEILING, FLOOR = "ceiling", "floor"  # shown, and not ranked
_SAME_DOCUMENTS = ("dataset", "dataset.path", "dataset.name")


@dataclass(frozen=True)
class Part:
    """Of the grid. None stands for the mean over all."""

    dim: int | None = None
    model: str | None = None


WHOLE = Part()


@dataclass
class Grid:
    """Each frame has a row per entry and a column per corpus, with NaN where an entry lacks a cell of the part."""

    scores: pd.DataFrame
    seconds: pd.DataFrame  # of one fit of the reducer, averaged over the dims
    outcomes: pd.DataFrame  # 1, 0 or −1: clearly better than the baseline, unclear, or clearly worse


class Entries:
    """An entry is a reducer with what precedes it."""

    def __init__(self, view: View, metric: Metric) -> None:
        self.metric, self._view = metric, view
        cells = _one_ground_per_corpus(view.main(view.cells).dropna(subset=metric.name))
        self.cells = cells.assign(entry=_labels(cells), kind=_kinds(cells))
        self.kinds = self.cells.groupby("entry", sort=False)["kind"].first()
        self.corpora = {ground: _corpus_kinds(own["dataset"].iloc[0]) for ground, own in by(cells, "ground")}
        self.ranked = self.cells[self.cells["kind"].isin(KINDS)]
        self.baseline: str | None = None
        if chosen := choose_baseline(view):
            own = self.cells[(cells["method"] == chosen.method) & (cells["preparation"] == chosen.preparation)]
            self.baseline = next(iter(own["entry"][own["kind"] != FLOOR]), None)
        self._grids: dict[Part, Grid] = {}

    def notes(self) -> pd.Series:
        """For each entry, what a reader must know about its features."""
        cells = self._view.settings.merge(self.cells[["context", "method", "entry"]].drop_duplicates())
        kinds = {
            "more features than dim": cells["dim"] > cells["requested_dim"],
            "fewer features than dim": cells["width"] < cells["requested_dim"],
            "features depend on the batch": cells["depends_on_batch"],
        }
        flags = pd.DataFrame(kinds).groupby(cells["entry"]).any()
        return flags.apply(lambda row: "; ".join(row.index[row]), axis=1)

    def grid(self, part: Part) -> Grid:
        if part not in self._grids:
            found = [row for ground, own in by(self.cells, "ground") for row in self._on_ground(ground, own, part)]
            table = pd.DataFrame(found, columns=["entry", "ground", "scores", "seconds", "outcomes"])
            frames = (table.pivot(index="entry", columns="ground", values=name) for name in table.columns[2:])
            self._grids[part] = Grid(*(f.reindex(index=self.kinds.index, columns=list(self.corpora)) for f in frames))
        return self._grids[part]

    @cached_property
    def _pairings(self) -> dict[str, Pairing]:
        rows = self._view.rows[self._view.rows["cell"].isin(self.cells["cell"])]
        return {ground: self._view.pairing(own, self.metric) for ground, own in by(rows, "ground")}

    def _on_ground(self, ground: str, cells: pd.DataFrame, part: Part) -> list[tuple]:
        ranked = cells[cells["kind"].isin(KINDS)]
        dims = [part.dim] if part.dim else _common(ranked[ranked["dim"] > 0], "requested_dim")
        models = [part.model] if part.model else _common(ranked, "model")
        points: dict[str, dict[tuple[int, str], list[tuple]]] = {}
        for entry, dim, model, *values in cells.reindex(columns=_point_columns(self.metric)).to_numpy():
            points.setdefault(entry, {}).setdefault((dim, model), []).append(tuple(values))
        chosen = {entry: _chosen(own, dims, models, self.kinds[entry]) for entry, own in points.items()}
        if part.dim:  # a method without a dim may have any number of features
            chosen |= {entry: [] for entry in ranked["entry"][ranked["dim"] == 0]}
        rows = []
        for entry, own in chosen.items():
            if own:
                score, seconds = np.mean([np.mean([seed[1:] for seed in point], axis=0) for point in own], axis=0)
                rows.append((entry, ground, score, seconds, self._outcome(ground, entry, chosen)))
        return rows

    def _outcome(self, ground: str, entry: str, chosen: dict[str, list[list[tuple]]]) -> float:
        if entry == self.baseline or self.kinds[entry] not in KINDS or not chosen.get(self.baseline or ""):
            return np.nan
        pair = [[seed[0] for point in chosen[str(one)] for seed in point] for one in (entry, self.baseline)]
        if not ((scores := self._pairings[ground].scores(pair, self.metric.direction)) and scores.degrees):
            return np.nan
        lead = scores.estimate(0, less=1)
        return int(lead.low > 0) - int(lead.high < 0)


def _point_columns(metric: Metric) -> list[str]:
    return ["entry", "dim", "model", "cell", metric.name, "reduce_seconds"]


def _chosen(
    points: dict[tuple[int, str], list[tuple]], dims: list[int], models: list[str], kind: str
) -> list[list[tuple]]:
    """The entry's seeds at each wanted dim and classifier; nothing if it lacks one, which a mean would hide."""
    if kind == FLOOR:
        return list(points.values())[:1]
    wanted = list(product(dims if any(dim for dim, _ in points) else [0], models))
    found = [points[key] for key in wanted if key in points]
    return found if len(found) == len(wanted) or kind == CEILING else []


def _common(cells: pd.DataFrame, key: str) -> list:
    """The values at which more than half as many entries ran as at the commonest."""
    counts = cells.groupby(key, sort=False)["entry"].nunique()
    return counts.index[counts > counts.max() / 2].tolist()


def _one_ground_per_corpus(cells: pd.DataFrame) -> pd.DataFrame:
    """Other tasks, draws or protocols on the same documents are no further corpora. That with most cells counts."""
    sizes = cells.groupby("ground")["cell"].transform("size")
    largest_first = cells.assign(size=sizes).sort_values("size", ascending=False, kind="stable")
    grounds = largest_first.drop_duplicates([key for key in _SAME_DOCUMENTS if key in cells])["ground"]
    return cells[cells["ground"].isin(grounds)]


def _kinds(cells: pd.DataFrame) -> pd.Series:
    kinds = cells["uses_labels"].map({0: UNSUPERVISED, 1: SUPERVISED}).fillna(UNSTATED)
    kinds = kinds.mask(cells["is_pretrained"], PRETRAINED).mask(cells["shipped_reducer"] == "none", CEILING)
    return kinds.mask(cells["is_floor"], FLOOR)


def _labels(cells: pd.DataFrame) -> pd.Series:
    """The method, and what sets its preparation apart from the commonest."""
    usual = cells["preparation"].mode().iloc[0].split(", ") if len(cells) else []
    labels = []
    for cell in cells.itertuples():
        details = [] if cell.reads_text else [part for part in str(cell.preparation).split(", ") if part not in usual]
        if cell.is_pretrained and f"{cell.tokens} tokens" in details:
            details = [names.shown("tokens", str(cell.tokens)), *(part for part in details[1:] if part != "count")]
        labels.append(f"{cell.method} on {', '.join(details)}" if any(details) else str(cell.method))
    labelled = pd.Series(labels, cells.index, dtype=object).mask(cells["is_floor"], cells["model"])
    models = set(averaged_models(cells)) if len(cells) else set()
    for label, own in by(cells.assign(label=labelled)[cells["shipped_reducer"] == "none"], "label"):
        if not own["is_floor"].any() and models - set(own["model"]):
            labelled[own.index] = f"{label} ({names.enumerated(own['model'].unique().tolist())} only)"
    return labelled


def _corpus_kinds(dataset: str) -> list[str]:
    return catalogue()[dataset].kinds if dataset in catalogue() else ["other"]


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
