"""A study's results, with each cell's labels and traits beside them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import pandas as pd

from replication.analysis import names
from replication.analysis.inference.bootstrap import Bootstrap, Pairing
from replication.analysis.scoring.metrics import COUNTS, METRICS, Metric, metric_named
from replication.analysis.scoring.scorers import holdout_rows, scored_rows
from replication.analysis.tables.keys import detail_keys, labels
from replication.analysis.tables.results import NOTES, OUTCOMES, Tables, setting_columns
from replication.analysis.tables.settings import competing_dims
from replication.analysis.tables.traits import traits


@dataclass
class View:
    """Outdated cells are left out, unless there are no others."""

    tables: Tables
    rows: pd.DataFrame  # a row per cell and scored fold; under holdout, the test set
    validation: pd.DataFrame  # the validation rows of holdout cells
    cells: pd.DataFrame  # a row per cell: labels, traits, mean metrics, summed counts, diagnostics
    settings: pd.DataFrame  # labels and traits alone, also of the cells that another of equal width stands for
    metric: Metric | None = None  # the user's choice, if any
    margin: float = 0.01
    baseline: str | None = None  # likewise

    @classmethod
    def of(cls, tables: Tables, metric: str | None = None, margin: float = 0.01, baseline: str | None = None) -> Self:
        results = _with_majority_of_corpus(_completed(tables.results), tables)
        if len(current := results[~results["cell"].isin(tables.about.outdated)]):
            results = current
        available = [name for name in METRICS if name in results and results[name].notna().any()]
        chosen = None if metric is None else metric_named(metric, available)
        settings = _described(results.drop_duplicates("cell"), setting_columns(results), tables)
        # Of several dims that gave the same width, the largest stands for all.
        largest = settings.groupby(["context", "method", "dim", "model"])["requested_dim"].transform("max")
        described = settings[settings["requested_dim"] == largest]
        results = described.merge(results[["cell", *(name for name in OUTCOMES if name in results)]], on="cell")
        scored = scored_rows(results)
        by_cell = results[scored].groupby("cell", sort=False)
        means = by_cell[[name for name in (*METRICS, "majority_rate") if name in results]].mean()
        sums = by_cell[[name for name in ("n_test", *COUNTS) if name in results]].sum(min_count=1)
        diagnostics = tables.diagnostics.drop(columns=["uses_labels", "depends_on_batch"], errors="ignore")
        cells = described.join(means.join(sums), on="cell").merge(diagnostics, on="cell", how="left")
        return cls(tables, results[scored], results[~scored], cells, settings, chosen, margin, baseline)

    def pairing(self, rows: pd.DataFrame, metric: Metric) -> Pairing:
        return Pairing(rows, metric, self._bootstrap)

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap(self.tables)

    def main(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Without the other readings, which have a section of their own, if there is a default one."""
        default = frame[frame["reading"] == "default"]
        return default if (self.cells["reading"] == "default").any() else frame


def by(frame: pd.DataFrame, *keys: str) -> Iterator[tuple]:
    """The values of the keys, then the rows, for each group in order of appearance."""
    for values, group in frame.groupby(list(keys), sort=False):
        yield *values, group


def _completed(results: pd.DataFrame) -> pd.DataFrame:
    """With the columns that a results.csv may lack."""
    results = results.copy()
    if "reading" not in results:
        results["reading"] = "default"
    if "majority_rate" not in results:
        results["majority_rate"] = float("nan")
        if "tp" in results and "fn" in results:
            positives = (results["tp"] + results["fn"]) / results["n_test"]
            results["majority_rate"] = positives.where(positives > 0.5, 1 - positives)
    return results


def _with_majority_of_corpus(results: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """Each fold's commonest class may be another, so their mean overstates what one constant answer scores."""
    rates = pd.Series(dtype=float)
    if "tp" in results and "fn" in results:
        sums = results.groupby("cell")[["tp", "fn", "n_test"]].sum(min_count=1)
        positives = (sums["tp"] + sums["fn"]) / sums["n_test"]
        rates = positives.where(positives > 0.5, 1 - positives)
    corpora = {digest: max(facts.class_sizes) / facts.documents for digest, facts in tables.about.corpora.items()}
    known = pd.Series({key: corpora.get(cell.corpus) for key, cell in tables.cells.items()}, dtype=float)
    of_corpus = results["cell"].map(known).fillna(results["cell"].map(rates))
    covers_corpus = ~holdout_rows(results).groupby(results["cell"]).transform("any")  # a test set keeps its own
    return results.assign(majority_rate=of_corpus.where(covers_corpus).fillna(results["majority_rate"]))


def _described(first_rows: pd.DataFrame, keys: list[str], tables: Tables) -> pd.DataFrame:
    settings, notes = first_rows[["cell", *keys]], first_rows.reindex(columns=NOTES).astype(float)
    own_traits = traits(settings, tables.cells, detail_keys(settings))
    recorded = tables.diagnostics.set_index("cell").reindex(columns=["uses_labels", "depends_on_batch"])
    own_traits["uses_labels"] = (
        settings["cell"].map(recorded["uses_labels"]).fillna(own_traits.pop("labels_by_settings"))
    )
    cells = settings.assign(**labels(settings, tables.cells), **own_traits).assign(
        depends_on_batch=settings["cell"].map(recorded["depends_on_batch"]) > 0,
        from_benchmark=notes["from_benchmark"] == 1,
        requested_dim=settings["dim"],
        width=notes["width"].fillna(settings["dim"].where(settings["dim"] > 0)),
        dim=competing_dims(first_rows, keys),
    )
    for group, label in (("reducer", "method"), ("classifier", "model")):
        cells[f"shipped_{group}"] = _one_per_context(cells, group, label)

    def order(column: pd.Series) -> pd.Series:
        is_listed = column.name in ("dataset", "reducer", "classifier")
        return column.map(partial(names.rank, column.name)) if is_listed else column

    return cells.sort_values(
        ["dataset", "context", "reducer", "method", "dim", "classifier", "model", "seed"], key=order
    )


def _one_per_context(cells: pd.DataFrame, group: str, label: str) -> pd.Series:
    """Of several methods with a shipped file's settings, one stands for it: its namesake, or that with most cells."""
    shipped = cells[f"shipped_{group}"]
    sizes = cells.groupby(["context", label])["cell"].transform("size")
    candidates = cells.assign(namesake=shipped == cells[group], size=sizes)
    ordered = candidates.sort_values(["namesake", "size"], ascending=False, kind="stable")
    standing = ordered.groupby(["context", shipped.name])[label].transform("first")
    return shipped.where(cells[label] == standing.reindex(cells.index), "")
