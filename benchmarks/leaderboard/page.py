"""The report on the rivals' settings and on the two checks, from its folder's tables."""

from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.leaderboard import checks, tuning
from replication.analysis import names
from replication.quantisers.quantiser import FEATURES_PER_BYTE
from replication.report.document import Code, Figure, Page, Section, Table
from replication.report.plots import draw_leads
from replication.report.wording import rounded_up, signed

_CLEAR_GAIN = 0.01


def page(folder: Path, benchmark: Path) -> Page:
    sections = [_candidates(folder)]
    if (folder / tuning.QUANTISERS_FILE).exists():
        sections.append(_quantisers(pd.read_csv(folder / tuning.QUANTISERS_FILE)))
    if (folder / checks.PENALTY_FILE).exists():
        sections.append(_penalty(pd.read_csv(folder / checks.PENALTY_FILE), pd.read_csv(benchmark / "tuning.csv")))
    if (folder / checks.SEEDS_FILE).exists():
        sections.append(_seeds(pd.read_csv(folder / checks.SEEDS_FILE)))
    text = "The page is made from the CSV files beside it. This command computes the rows that they lack:"
    sections.append(Section("Provenance", [text, Code(["make benchmark"])]))
    return Page.of(sections, "The benchmark's settings: how the rivals were tuned, and how much chance matters")


def _shown(files: pd.Series) -> pd.Series:
    return files.map(lambda name: names.shown("reducer", name))


def _candidates(folder: Path) -> Section:
    table = tuning.outcome(folder)
    is_default = table["candidate"] == tuning.DEFAULT
    table["gain"] = table["macro_f1"] - table["macro_f1"].where(is_default).ffill()
    changed = table[table["chosen"] & ~is_default].sort_values("gain", ascending=False)
    finding = (
        f"Of {is_default.sum()} rivals, counted once for terms and once for embeddings, {len(changed)} run with "
        "another setting than their default."
    )
    gains = pd.DataFrame({"case": _shown(changed["method"]), "method": changed["input"], "lead": changed["gain"]})
    caption = "What the chosen settings gain over the defaults, on the validation splits that chose them."
    figure = Figure("gains", caption, gains, partial(draw_leads, label="Gain in macro-F1"))
    text = (
        f"Each candidate runs at {tuning.DIM} dimensions on the seven development corpora, with logistic regression "
        "and a random forest. The one with the best mean macro-F1 on the validation splits is chosen, and then serves "
        "every size and task, with two exceptions. Search keeps the defaults of k-means and random projection, and "
        "clustering runs UMAP as its manual advises for that task. "
        f"The default stays unless another gains at least {tuning.LEAST_GAIN}. PLS is always "
        "cross-fitted. benchmarks/leaderboard/candidates.yaml has each candidate's parameters."
    )
    advice = pd.DataFrame(
        {"method": list(tuning.rivals()), "why these": [r["advice"] for r in tuning.rivals().values()]}
    )
    table = table.assign(method=_shown(table["method"]), chosen=table["chosen"].map({True: "chosen", False: ""}))
    table = table.drop(columns="gain").rename(columns={"macro_f1": "macro-F1", "empty_share": "share of empty rows"})
    blocks = [
        Table("candidates", "Means over the corpora and classifiers.", table, {"share of empty rows": ".2f"}, 100),
        Table("advice", "Where the candidates come from.", advice.assign(method=_shown(advice["method"]))),
    ]
    return Section("The candidates", [figure, text, *blocks], [finding], commands=["make benchmark"])


def _quantisers(rows: pd.DataFrame) -> Section:
    table = rows.pivot_table("neighbour_recall", "method", "features per byte")
    gain = (table.max(axis=1) - table[FEATURES_PER_BYTE]).max()
    finding = (
        f"The product quantisers keep {FEATURES_PER_BYTE} features for each byte, as Faiss's authors advise. The other "
        f"numbers that we tried gain at most {rounded_up(gain, 3)} in neighbour recall."
    )
    budgets = names.enumerated(map(str, tuning.BUDGETS))
    caption = (
        f"Mean neighbour recall on the {rows['corpus'].nunique()} development collections' embeddings at {budgets} "
        "bytes, by the number of features for each byte. The other rival quantisers have no setting to choose."
    )
    table = table.rename(columns=str).rename_axis(columns=None).reset_index()
    return Section("The quantisers", [Table("quantisers", caption, table)], [finding])


def _penalty(rows: pd.DataFrame, chosen: pd.DataFrame) -> Section:
    values = chosen[(chosen["fold"] == "test") & (chosen["parameter"] == "classifier.C")]["value"].astype(float)
    wide = rows.pivot_table(["macro_f1", "C"], ["input", "method", "dim", "corpus"], "grid", sort=False)
    cells = wide["macro_f1"].assign(top=wide["C", "usual"] == values.max())
    cells["gain"] = cells["wider"] - cells["usual"]
    table = cells.groupby(["input", "method"], sort=False).agg(
        top=("top", "sum"), usual=("usual", "mean"), wider=("wider", "mean"), most=("gain", "max")
    )
    gains = (table["wider"] - table["usual"]).sort_values(ascending=False)
    helped = [
        f"{names.shown('reducer', method)} on {kind} ({signed(gain, 3)})"
        for (kind, method), gain in gains[gains >= _CLEAR_GAIN].to_dict().items()
    ]
    finding = (
        f"Logistic regression's C is at the top of its grid in {(values == values.max()).sum():,} of {len(values):,} "
        f"cells. We widened the grid to {max(checks.LARGER_C):,.0f} for {len(cells)} cells, mostly of the methods that "
        f"this affects. Mean macro-F1 rises by {_CLEAR_GAIN} or more for {names.enumerated(helped) or 'none'}. The "
        f"largest gain of one cell is {signed(cells['gain'].max(), 3)}. The leaderboard keeps the usual grid, so that "
        "studies of version 1 still rank, and has a note where a method may need a larger C."
    )
    dims = names.enumerated(map(str, rows["dim"].unique()))
    caption = f"Mean test macro-F1 with each grid, over {rows['corpus'].nunique()} corpora at {dims} dimensions."
    headings = ["input", "method", "cells at the top", "usual grid", "wider grid", "largest gain"]
    table = table.reset_index().set_axis(headings, axis=1)
    return Section(
        "The grid of C", [Table("penalty", caption, table.assign(method=_shown(table["method"])))], [finding]
    )


def _seeds(rows: pd.DataFrame) -> Section:
    variances = rows.groupby(["method", "task", "corpus"], sort=False)["macro_f1"].var()
    table = variances.groupby(["method", "task"], sort=False).mean().pow(0.5).unstack(sort=False)
    largest = table.max(axis=1)
    finding = (
        f"On one corpus, another seed moves a random method's macro-F1 by {table.min(axis=None):.3f} to "
        f"{largest.max():.3f} (one standard deviation), and most for {names.shown('reducer', largest.idxmax())}. In a "
        f"mean over 15 corpora, the largest would be about {largest.max() / 15**0.5:.3f}. We measured this for "
        f"{len(table)} reducers in classification and few labels, and not in the other tasks or for quantisers."
    )
    corpora = names.enumerated(names.shown("dataset", name) for name in rows["corpus"].unique())
    caption = (
        f"The standard deviation of test macro-F1 over {rows['seed'].nunique()} seeds of the reducer, pooled over "
        f"{corpora}, on terms at {checks.DIM} dimensions."
    )
    table = table.rename(columns=lambda task: names.shown("task", task)).rename_axis(columns=None).reset_index()
    return Section("Seeds", [Table("seeds", caption, table.assign(method=_shown(table["method"])))], [finding])
