"""The methods that compete on one leaderboard, and their scores and costs on each corpus."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from replication.analysis import names
from replication.analysis.compare.against_baseline import choose_baseline
from replication.analysis.compare.view import View, by
from replication.analysis.inference.bootstrap import Pairing
from replication.analysis.scoring.metrics import Metric
from replication.analysis.tables.keys import Key, KeyMaker

UNSUPERVISED, SUPERVISED, PRETRAINED, UNSTATED = KINDS = ("unsupervised", "supervised", "pretrained", "not stated")
UNREDUCED, CONSTANT = "no reduction", "constant answer"  # shown for reference, and not ranked
COSTS = ("seconds", "query_seconds", "bytes_per_document", "model_bytes")  # the first is for one fit
_SAME_DOCUMENTS = ("dataset", "dataset.path", "dataset.name")
_BASELINES_QUANTISER = "int8"

Runs = list[tuple]  # for each seed of one size and classifier: the cell, its score and its costs


@dataclass(frozen=True)
class Part:
    """A part of the grid. None means the mean over all values."""

    size: int | None = None
    model: Key | None = None


WHOLE = Part()


class Entries:
    """An entry is a method with its preprocessing. Its size is its dim or, if it is quantised, its bytes.

    With `has_one_input`, no entry differs from another in using a pretrained model, so that is not a kind of method.
    """

    def __init__(self, view: View, metric: Metric, has_one_input: bool = False) -> None:
        self.metric, self.view = metric, view
        cells = _one_split_per_corpus(view.cells.dropna(subset=metric.name))
        self.by_bytes = bool(cells["is_quantised"].any())
        cells = cells.assign(entry=_entry_keys(cells), kind=_kinds(cells, has_one_input))
        self.cells = cells = _with_costs(_with_sizes(cells, self.by_bytes))
        self.kinds: dict[Key, str] = dict(cells.drop_duplicates("entry")[["entry", "kind"]].to_numpy())
        self.corpora: dict[Key, Key] = dict(cells.drop_duplicates("split")[["split", "corpus"]].to_numpy())
        self.ranked = cells[cells["kind"].isin(KINDS)]
        self.baseline = self._baseline()
        self._runs: dict[Key, dict[Key, dict[tuple[int, Key], Runs]]] = {split: {} for split in self.corpora}
        for split, entry, size, model, *run in cells[
            ["split", "entry", "size", "model", "cell", metric.name, *COSTS]
        ].to_numpy():
            self._runs[split].setdefault(entry, {}).setdefault((size, model), []).append(tuple(run))
        self._usual = {
            split: (_common(own[own["size"] > 0], "requested_size"), _common(own, "model"))
            for split, own in by(self.ranked, "split")
        }
        self._grids: dict[Part, np.ndarray] = {}

    @property
    def sizes(self) -> list[int]:
        return sorted(set(self.ranked["size"].tolist()) - {0})

    @property
    def models(self) -> list[Key]:
        """The classifiers. Those that ran on every unreduced input come first, since they can be compared with it."""
        unreduced = set(self.cells["model"][self.cells["kind"] == UNREDUCED])
        linear_first = sorted(self.ranked["model"].unique(), key=lambda model: "logistic" not in model.label)
        return sorted(linear_first, key=lambda model: model not in unreduced)

    @cached_property
    def unreduced(self) -> list[Key]:
        """The entries of unreduced vectors, the benchmark's first."""
        cells = self.cells[self.cells["is_unreduced"] & (self.cells["kind"] == UNREDUCED)]
        return list(cells.sort_values("from_benchmark", ascending=False, kind="stable")["entry"].unique())

    def grid(self, part: Part) -> np.ndarray:
        """(5, entries, corpora): the scores, and then the COSTS. NaN where an entry lacks a cell of the part."""
        if part not in self._grids:
            grid = self._grids[part] = np.full((1 + len(COSTS), len(self.kinds), len(self.corpora)), np.nan)
            for (row, entry), (column, split) in product(enumerate(self.kinds), enumerate(self.corpora)):
                if own := self._chosen(split, entry, part):
                    means = [runs[0][1:] if len(runs) == 1 else np.mean([r[1:] for r in runs], axis=0) for runs in own]
                    grid[:, row, column] = np.sum(means, axis=0) / len(means)
        return self._grids[part]

    def outcome(self, split: Key, entry: Key, part: Part) -> float:
        """1, 0 or −1 for a win, a tie or a loss against the baseline on this corpus. NaN if that cannot be tested."""
        if self.baseline in (None, entry) or self.kinds[entry] not in KINDS:
            return np.nan
        assert self.baseline is not None
        pair = [[run[0] for runs in self._chosen(split, one, part) for run in runs] for one in (entry, self.baseline)]
        scores = self._pairings[split].scores(pair, self.metric.direction) if all(pair) else None
        if not (scores and scores.degrees):
            return np.nan
        return scores.estimate(0, less=1).sign

    def is_ahead_where_both_ran(self, entry: Key, other: Key, part: Part) -> bool:
        """In the mean over the corpora, sizes and classifiers of the part that both have."""
        rows = [list(self.kinds).index(key) for key in (entry, other)]
        sizes, models = [part.size] if part.size else self.sizes, [part.model] if part.model else self.models
        scores = np.array([self.grid(Part(size, model))[0, rows] for size, model in product(sizes, models)])
        return bool(scores.size and self.metric.direction * np.nansum(scores[:, 0] - scores[:, 1]) > 0)

    @cached_property
    def _pairings(self) -> dict[Key, Pairing]:
        rows = self.view.rows[self.view.rows["cell"].isin(self.cells["cell"])]
        return {split: self.view.pairing(own, self.metric) for split, own in by(rows, "split")}

    def _baseline(self) -> Key | None:
        own = self.cells[self.cells["kind"] != CONSTANT]
        if self.by_bytes:
            own = own[(own["reducer"] == self.view.baseline) & (own["quantiser"] == _BASELINES_QUANTISER)]
            return next(iter(own.sort_values("from_benchmark", ascending=False, kind="stable")["entry"]), None)
        if (chosen := choose_baseline(self.view)) is None:
            return None
        is_chosen = (own["method"] == chosen.method) & (own["preprocessing"] == chosen.preprocessing)
        return next(iter(own["entry"][is_chosen]), None)

    def _chosen(self, split: Key, entry: Key, part: Part) -> list[Runs]:
        """The entry's runs at each wanted size and classifier; nothing if it lacks one, which a mean would hide."""
        points, kind = self._runs[split].get(entry, {}), self.kinds[entry]
        if kind == CONSTANT:
            return list(points.values())[:1]
        sizes, models = self._usual.get(split, ([], []))
        if any(size for size, _ in points):
            sizes = [part.size] if part.size else sizes
        else:  # without a dim it may have any number of features, so it is not ranked at one size
            sizes = [] if part.size and kind in KINDS else [0]
        wanted = list(product(sizes, [part.model] if part.model else models))
        return [points[key] for key in wanted] if all(key in points for key in wanted) else []


def _with_sizes(cells: pd.DataFrame, by_bytes: bool) -> pd.DataFrame:
    """A quantised cell competes at the next power of two. Of an entry's cells that share one, the largest counts."""
    if not by_bytes:
        return cells.assign(size=cells["dim"], requested_size=cells["requested_dim"])
    stored = cells["bytes_per_document"].where(cells["is_quantised"], 1)
    size = (2 ** np.ceil(np.log2(stored))).astype(int).where(cells["is_quantised"], 0)
    largest = stored.groupby([cells["split"], cells["entry"], cells["model"], size]).transform("max")
    return cells.assign(size=size, requested_size=size)[stored == largest]


def _with_costs(cells: pd.DataFrame) -> pd.DataFrame:
    known = cells.reindex(columns=["reduce_seconds", "quantise_seconds", "query_seconds"]).astype(float)
    seconds = known["reduce_seconds"] + known["quantise_seconds"].fillna(0)
    return cells.assign(seconds=seconds, query_seconds=known["query_seconds"])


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


def _kinds(cells: pd.DataFrame, has_one_input: bool) -> pd.Series:
    kinds = cells["uses_labels"].map({0: UNSUPERVISED, 1: SUPERVISED}).fillna(UNSTATED)
    kinds = kinds.mask(cells["is_pretrained"] & (not has_one_input), PRETRAINED)
    return kinds.mask(cells["is_unreduced"] | cells["is_bm25"], UNREDUCED).mask(cells["is_constant"], CONSTANT)


def _entry_keys(cells: pd.DataFrame) -> list[Key]:
    """A label names the method, and what sets its preprocessing apart from the commonest."""
    if cells.empty:
        return []
    usual, make, keys = cells["preprocessing"].mode().iloc[0].parts, KeyMaker(), []
    for row in cells.drop(columns=[name for name in cells if "." in name]).itertuples():
        parts = {name: text for name, text in row.applied.parts.items() if text and text != usual[name]}
        if row.is_pretrained and "tokens" in parts:
            parts["tokens"] = names.shown("tokens", row.tokens)
        if (row.is_pretrained or row.is_bm25) and row.weighting == "count":  # which leaves the values as they are
            parts.pop("weighting", None)
        label = f"{row.family} on {', '.join(parts.values())}" if parts else str(row.family)
        keys.append(make(row.model, str(row.model)) if row.is_constant else make((row.family, row.applied), label))
    return keys
