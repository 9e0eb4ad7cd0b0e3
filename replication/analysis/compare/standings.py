"""Methods ranked over several corpora: which methods, corpora and cells count, and the resulting ranks."""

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
from replication.analysis.tables.keys import Key, KeyMaker
from replication.corpora.catalogue import entries as catalogue

UNSUPERVISED, SUPERVISED, PRETRAINED, UNSTATED = KINDS = ("unsupervised", "supervised", "pretrained", "not stated")
UNREDUCED, CONSTANT = "no reduction", "constant answer"  # shown for reference, and not ranked
_SAME_DOCUMENTS = ("dataset", "dataset.path", "dataset.name")
_COLUMNS = [
    *("kind", "corpora", "rank", "rank low", "rank high", "group", "score", "score low", "score high"),
    *("wins", "ties", "losses", "seconds"),
]

Runs = list[tuple]  # for each seed of one dim and classifier: the cell, its score and its seconds


@dataclass(frozen=True)
class Part:
    """A part of the grid. None means the mean over all values."""

    dim: int | None = None
    model: Key | None = None


WHOLE = Part()


@dataclass
class Board:
    # A row per entry: those that are ranked, the best first; those that lack a corpus; those that are only shown.
    table: pd.DataFrame
    scores: pd.DataFrame  # the same rows, and a column per corpus
    p: pd.DataFrame  # between the ranked entries, after Holm's correction

    @property
    def ranked(self) -> pd.DataFrame:
        return self.table[: len(self.p)]

    def tied_with(self, entry: Key) -> list[Key]:
        return [other for other, p in zip(self.p, self.p[entry], strict=True) if other != entry and p >= ALPHA]


class Entries:
    """An entry is a reducer with its preprocessing."""

    def __init__(self, view: View, metric: Metric) -> None:
        self.metric, self._view = metric, view
        cells = _one_split_per_corpus(view.cells.dropna(subset=metric.name))
        self.cells = cells.assign(entry=_entry_keys(cells), kind=_kinds(cells))
        self.kinds = dict(self.cells.drop_duplicates("entry")[["entry", "kind"]].to_numpy())
        self.corpora = {split: _corpus_kinds(own["dataset"].iloc[0]) for split, own in by(cells, "split")}
        self.ranked = self.cells[self.cells["kind"].isin(KINDS)]
        self.baseline: Key | None = None
        if chosen := choose_baseline(view):
            own = self.cells[(cells["method"] == chosen.method) & (cells["preprocessing"] == chosen.preprocessing)]
            self.baseline = next(iter(own["entry"][own["kind"] != CONSTANT]), None)
        self._runs: dict[Key, dict[Key, dict[tuple[int, Key], Runs]]] = {split: {} for split in self.corpora}
        columns = ["split", "entry", "dim", "model", "cell", metric.name, "reduce_seconds"]
        for split, entry, dim, model, *run in self.cells.reindex(columns=columns).to_numpy():
            self._runs[split].setdefault(entry, {}).setdefault((dim, model), []).append(tuple(run))
        self._usual = {
            split: (_common(own[own["dim"] > 0], "requested_dim"), _common(own, "model"))
            for split, own in by(self.ranked, "split")
        }
        self._grids: dict[Part, np.ndarray] = {}

    def notes(self) -> pd.Series:
        """For each entry, what a reader must know about its features."""
        cells = self._view.settings.merge(self.cells[["condition", "method", "entry"]].drop_duplicates())
        kinds = {
            "more features than dim": cells["dim"] > cells["requested_dim"],
            "fewer features than dim": cells["width"] < cells["requested_dim"],
            "features depend on the batch": cells["depends_on_batch"],
        }
        flags = pd.DataFrame(kinds).groupby(cells["entry"]).any()
        return flags.apply(lambda row: "; ".join(row.index[row]), axis=1)

    def grid(self, part: Part) -> np.ndarray:
        """(3, entries, corpora), with NaN where an entry lacks a cell of the part.

        It holds the scores; the seconds of one fit; and 1, 0 or −1 for a win, tie or loss against the baseline.
        """
        if part not in self._grids:
            grid = self._grids[part] = np.full((3, len(self.kinds), len(self.corpora)), np.nan)
            for column, split in enumerate(self.corpora):
                chosen = {entry: self._chosen(split, entry, part) for entry in self.kinds}
                for row, (entry, own) in enumerate(chosen.items()):
                    if own:
                        means = np.mean([np.mean([run[1:] for run in runs], axis=0) for runs in own], axis=0)
                        grid[:, row, column] = *means, self._outcome(split, entry, chosen)
        return self._grids[part]

    def board(self, part: Part = WHOLE, kind: str | None = None, corpus_kind: str | None = None) -> Board:
        """`kind` and `corpus_kind` choose the entries and the corpora. None takes all."""
        grid, entries, kinds = self.grid(part), np.array(list(self.kinds)), np.array(list(self.kinds.values()))
        any_kind, competes = np.isin(kinds, KINDS), np.isin(kinds, kind or KINDS)
        # A corpus that most entries lack would leave few to rank. Entries of every kind count, so that boards agree.
        counted = np.isfinite(grid[0, any_kind]).sum(axis=0) >= max(any_kind.sum() / 2, 1)
        counted &= [corpus_kind in (None, *own) for own in self.corpora.values()]
        scores, seconds, outcomes = grid[:, :, counted]
        complete = np.flatnonzero(~np.isnan(scores).any(axis=1) & counted.any())
        ranked = complete[competes[complete]]
        numbers = {name: np.full(len(entries), np.nan) for name in _COLUMNS[2:]}
        if len(complete):
            _fill(numbers, "score", complete, scores[complete])
            timed = ~np.isnan(seconds[complete]).all(axis=1)
            numbers["seconds"][complete[timed]] = np.nanmean(seconds[complete[timed]], axis=1)
        if len(ranked):
            merits = self.metric.direction * scores[ranked]
            _fill(numbers, "rank", ranked, average_ranks(-merits))
            ranked = ranked[np.lexsort([-merits.mean(axis=1), numbers["rank"][ranked]])]
        for name, value in (("wins", 1), ("ties", 0), ("losses", -1)):
            numbers[name] = np.where(np.isnan(outcomes).all(axis=1), np.nan, (outcomes == value).sum(axis=1))
        p, group = pairwise_p(scores[ranked]), np.full(len(entries), np.nan, object)
        group[ranked] = _letters(tied_groups(p), len(p))
        order = list(dict.fromkeys([*ranked, *np.flatnonzero(competes), *np.flatnonzero(~any_kind)]))
        columns = {"kind": kinds, "corpora": (~np.isnan(scores)).sum(axis=1), **numbers, "group": group}
        table = pd.DataFrame({name: columns[name][order] for name in _COLUMNS}, entries[order])
        by_corpus = pd.DataFrame(scores[order], table.index, np.array(list(self.corpora))[counted])
        return Board(table, by_corpus, pd.DataFrame(p, entries[ranked], entries[ranked]))

    @cached_property
    def _pairings(self) -> dict[Key, Pairing]:
        rows = self._view.rows[self._view.rows["cell"].isin(self.cells["cell"])]
        return {split: self._view.pairing(own, self.metric) for split, own in by(rows, "split")}

    def _chosen(self, split: Key, entry: Key, part: Part) -> list[Runs]:
        """The entry's runs at each wanted dim and classifier; nothing if it lacks one, which a mean would hide."""
        points, kind = self._runs[split].get(entry, {}), self.kinds[entry]
        if kind == CONSTANT:
            return list(points.values())[:1]
        dims, models = self._usual.get(split, ([], []))
        if any(dim for dim, _ in points):
            dims = [part.dim] if part.dim else dims
        else:  # without a dim it may have any number of features, so it is not ranked at one dim
            dims = [] if part.dim and kind in KINDS else [0]
        wanted = list(product(dims, [part.model] if part.model else models))
        found = [points[key] for key in wanted if key in points]
        return found if len(found) == len(wanted) or kind == UNREDUCED else []

    def _outcome(self, split: Key, entry: Key, chosen: dict[Key, list[Runs]]) -> float:
        if (
            self.baseline is None
            or entry == self.baseline
            or self.kinds[entry] not in KINDS
            or not chosen[self.baseline]
        ):
            return np.nan
        pair = [[run[0] for runs in chosen[one] for run in runs] for one in (entry, self.baseline)]
        if not ((scores := self._pairings[split].scores(pair, self.metric.direction)) and scores.degrees):
            return np.nan
        lead = scores.estimate(0, less=1)
        return int(lead.low > 0) - int(lead.high < 0)


def _fill(numbers: dict[str, np.ndarray], name: str, rows: np.ndarray, values: np.ndarray) -> None:
    """These rows' means over the corpora, and their intervals."""
    numbers[name][rows] = values.mean(axis=1)
    numbers[f"{name} low"][rows], numbers[f"{name} high"][rows] = mean_intervals(values)


def _common(cells: pd.DataFrame, key: str) -> list:
    """The values used by more than half as many entries as the most common value."""
    counts = cells.groupby(key, sort=False)["entry"].nunique()
    return counts.index[counts > counts.max() / 2].tolist()


def _one_split_per_corpus(cells: pd.DataFrame) -> pd.DataFrame:
    """Other tasks, samples or protocols on the same documents count as one corpus. The largest split is kept."""
    sizes = cells.groupby("split")["cell"].transform("size")
    largest_first = cells.assign(size=sizes).sort_values("size", ascending=False, kind="stable")
    splits = largest_first.drop_duplicates([key for key in _SAME_DOCUMENTS if key in cells])["split"]
    return cells[cells["split"].isin(splits)]


def _kinds(cells: pd.DataFrame) -> pd.Series:
    kinds = cells["uses_labels"].map({0: UNSUPERVISED, 1: SUPERVISED}).fillna(UNSTATED)
    kinds = kinds.mask(cells["is_pretrained"], PRETRAINED).mask(cells["is_unreduced"] | cells["is_bm25"], UNREDUCED)
    return kinds.mask(cells["is_constant"], CONSTANT)


def _entry_keys(cells: pd.DataFrame) -> list[Key]:
    """A label names the method, and what sets its preprocessing apart from the commonest."""
    if cells.empty:
        return []
    usual, make, keys = cells["preprocessing"].mode().iloc[0].parts, KeyMaker(), []
    models, limits = set(averaged_models(cells)), {}
    for method, applied, own in by(cells[cells["is_unreduced"] & ~cells["is_constant"]], "method", "applied"):
        if models - set(own["model"]):
            limits[method, applied] = f" ({names.enumerated(own['model'].unique())} only)"
    columns = ["method", "applied", "model", "tokens", "weighting", "is_pretrained", "is_constant"]
    for method, applied, model, tokens, weighting, is_pretrained, is_constant in cells[columns].to_numpy():
        parts = {name: text for name, text in applied.parts.items() if text and text != usual[name]}
        if is_pretrained and "tokens" in parts:
            parts["tokens"] = names.shown("tokens", tokens)
            if weighting == "count":  # which leaves the vectors as they are
                parts.pop("weighting", None)
        label = (f"{method} on {', '.join(parts.values())}" if parts else str(method)) + limits.get(
            (method, applied), ""
        )
        keys.append(make(model, str(model)) if is_constant else make((method, applied), label))
    return keys


def _corpus_kinds(dataset: str) -> list[str]:
    return catalogue()[dataset].kinds if dataset in catalogue() else ["other"]


def _letters(groups: list[range], n: int) -> list[str]:
    symbols = [ascii_lowercase[i % 26] + "′" * (i // 26) for i in range(len(groups))]
    return ["".join(symbol for symbol, group in zip(symbols, groups, strict=True) if i in group) for i in range(n)]
