"""What a reader must know before trusting a report: missing cells, flaws of the data, and unusual features."""

from collections import defaultdict
from itertools import product

import pandas as pd

from replication.analysis.compare.view import View, by
from replication.corpora.copies import SPLIT_COPIES
from replication.errors import WARNING
from replication.report.document import Section, Table
from replication.report.wording import say

_ENOUGH_TO_MATTER = 0.01  # of the held-out documents, since so many could move an accuracy by a point
_VARIED_LENGTHS = 1.5  # the 95th percentile over the 5th


def gaps(view: View) -> Section:
    about, section = view.tables.about, Section("What is missing", [], is_warning=True)
    if about.subset:
        section.findings.append(say("warnings.subset", subset=about.subset))
    if about.outdated:
        are_shown = view.cells["cell"].isin(about.outdated).any()
        section.findings.append(say("warnings.outdated", count=len(about.outdated), are_shown=are_shown))
    if about.missing:
        section.findings.append(say("warnings.incomplete", count=len(about.missing)))
        folder = view.folder if view.tables.records else ""
        section.blocks.append(Table("missing", say("warnings.missing", folder=folder), pd.DataFrame(about.missing)))
    if absent := _absent_from_grid(view):
        if not about.missing:
            section.findings.append(say("warnings.grid", count=len(absent)))
        table = pd.DataFrame(absent, columns=["corpus", "reducer", "dim", "classifier", "seed"])
        section.blocks.append(Table("holes", say("warnings.holes"), table))
    return section


def _absent_from_grid(view: View) -> list[tuple]:
    """A cell is expected where its reducer ran at that dim and seed, and its classifier at several of its dims."""
    present, absent = defaultdict(set), []
    cells = view.cells[~view.cells["is_quantised"]]  # a budget gives each quantiser its own dims
    for condition, method, *point in cells[["condition", "method", "dim", "model", "seed"]].to_numpy():
        present[condition, method].add(tuple(point))
    for reduction, points in present.items():
        dims, models, seeds = map(set, zip(*points, strict=True))
        swept = [model for model in models if len({dim for dim, one, _ in points if one == model}) > (len(dims) > 1)]
        absent += [(*reduction, *point) for point in sorted(set(product(dims, swept, seeds)) - points)]
    return absent


def data(view: View) -> Section:
    findings, stored = [], view.tables.cells
    cells = view.cells[view.cells["cell"].isin(stored)]
    corpora = dict(zip((stored[cell].corpus for cell in cells["cell"]), cells["corpus"], strict=True))
    for digest, name in corpora.items():
        notes = view.tables.about.corpora[digest].notes if digest in view.tables.about.corpora else []
        start = WARNING if len(corpora) == 1 else f"{WARNING}in {name}, "
        findings += [start + note.removeprefix(WARNING) for note in notes if note.startswith(WARNING)]
    cells = cells.reindex(columns=["cell", "split", "straddling_duplicates", "length_ratio"])
    held_out = view.tables.results.groupby("cell")["n_test"].sum()
    for split, of_split in by(cells.dropna(subset="straddling_duplicates"), "split"):
        dataset = stored[of_split["cell"].iloc[0]].dataset
        # The minimum, because a tokeniser that drops words can make different texts equal.
        share = (of_split["straddling_duplicates"] / of_split["cell"].map(held_out)).min()
        if dataset.is_users_corpus and not _keeps_copies_together(dataset.settings) and share >= _ENOUGH_TO_MATTER:
            findings.append(say("warnings.copies", split=split, share=share))
    # Only a record for which the cosine was assumed, and not chosen, has a length_ratio.
    distances = {cell.task.settings.get("distance", "cosine") for cell in stored.values()}
    if distances == {"cosine"} and cells["length_ratio"].max() >= _VARIED_LENGTHS:
        findings.append(say("warnings.lengths", ratio=cells["length_ratio"].max()))
    return Section("Warnings about the data", [], findings, is_warning=True)


def _keeps_copies_together(keys: dict) -> bool:
    groups_copies = keys.get("group_repeats")
    if groups_copies is None:
        groups_copies = "accept" in keys  # that became the default with this key
    return groups_copies and SPLIT_COPIES not in str(keys.get("accept"))


def features(view: View) -> Section:
    section, cells = Section("Actual numbers of features", [], is_warning=True), view.settings
    if len(wide := cells[cells["dim"] > cells["requested_dim"]].drop_duplicates("method")):
        listed = [f"{row.method} ({row.dim:,} at dim={row.requested_dim})" for row in wide.itertuples()]
        section.findings.append(say("warnings.wide", methods=listed))
    if dependent := view.cells["method"][view.cells["depends_on_batch"]].unique().tolist():
        section.findings.append(say("warnings.batch", methods=dependent))
    rows, unusual = [], cells[(cells["dim"] > 0) & (cells["width"] != cells["requested_dim"])]
    for condition, method, of_method in by(unusual, "condition", "method"):
        widths = of_method.groupby("requested_dim")["width"].max().astype(int)
        rows.append((condition, method, ", ".join(map(str, widths.index)), ", ".join(map(str, widths))))
    if rows:
        table = pd.DataFrame(rows, columns=["corpus", "reducer", "dim", "features"])
        section.blocks.append(Table("widths", say("warnings.widths"), table))
    return section
