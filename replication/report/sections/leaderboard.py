"""Methods ranked over several corpora: one section for each leaderboard."""

from functools import partial

import pandas as pd

from replication.analysis.compare.by_task import Leaderboard
from replication.analysis.compare.entries import KINDS, UNREDUCED
from replication.analysis.compare.footnotes import footnotes
from replication.analysis.compare.standings import Board, board
from replication.analysis.inference.across_corpora import FEWEST_FOR_INTERVALS, tied_groups
from replication.report.curve_plot import Curves
from replication.report.document import Figure, Section, Table, by_size
from replication.report.explorer import advice
from replication.report.method_notes import highlighted
from replication.report.plots import axis_label
from replication.report.rank_plots import draw_critical_difference
from replication.report.styles import MOST_PICKED
from replication.report.wording import say


def section(leaderboard: Leaderboard) -> Section:
    """The benchmark has so many that only their means by size are in the page, and only classification is tested."""
    whole, name = board(leaderboard.entries), leaderboard.name
    usual = leaderboard.by_size.get(leaderboard.usual_size or 0, whole) if leaderboard.input else whole
    title = leaderboard.title.capitalize() if leaderboard.input else "Leaderboard"
    section = Section(title, [*mean_by_size(leaderboard)], advice(usual, leaderboard.unit))
    if len(whole.ranked) < 2:
        return section
    is_tested = not leaderboard.input or (leaderboard.task == "classify" and not leaderboard.entries.by_bytes)
    rows_in_page = 0 if leaderboard.input else 60
    section.blocks.append(_table(whole, f"{name}_overall" if leaderboard.input else name, is_tested, rows_in_page))
    if is_tested and whole.scores.shape[1] > 2:
        section.blocks.append(_critical_difference(whole, name))
    scores = whole.scores.rename(columns=whole.entries.corpora).rename_axis(index="method", columns=None)
    caption = say("leaderboard.by_corpus", metric=whole.entries.metric)
    section.blocks.append(
        Table(f"{name}_by_corpus", caption, scores.reset_index(allow_duplicates=True), {}, rows_in_page)
    )
    return section


def mean_by_size(leaderboard: Leaderboard) -> list[Figure | Table]:
    entries, metric = leaderboard.entries, leaderboard.entries.metric
    boards = {size: found for size, found in leaderboard.by_size.items() if len(found.ranked)}
    if not boards:
        return []
    usual = boards.get(leaderboard.usual_size or 0) or next(iter(boards.values()))
    # A size at which other corpora count would bend every line.
    tables = {size: found.table for size, found in boards.items() if found.scores.columns.equals(usual.scores.columns)}
    rows = pd.concat(tables, names=[leaderboard.unit, "method"]).reset_index()
    rows = rows.assign(is_reference=rows["kind"] == UNREDUCED)
    rows = rows[rows["rank"].notna() | (rows["is_reference"] & rows["score"].notna())]
    ranked = list(dict.fromkeys([*usual.ranked.index, *rows["method"][~rows["is_reference"]]]))
    references = list(rows["method"][rows["is_reference"]].unique())
    facts = {"leaderboard": leaderboard, "metric": metric, "corpora": usual.scores.shape[1]}
    name = f"{leaderboard.name}_by_size"

    scores = rows.pivot_table("score", "method", leaderboard.unit, sort=False).reindex(ranked + references)
    competes = [entry in ranked for entry in scores.index]
    table = by_size(name, say("leaderboard.by_size", **facts), scores.sort_index(axis=1), metric.direction, competes)

    users = highlighted(entries)
    marked = [entry for entry in ranked if entry in users][: MOST_PICKED - 1]
    baseline = [entry for entry in ranked if entry == entries.baseline]
    shown = list(dict.fromkeys([*marked, *baseline, *ranked]))[:MOST_PICKED]
    rows = pd.concat([rows[rows["method"] == entry] for entry in shown + references])
    for end in ("low", "high"):
        around_score = rows["score"] - rows["difference"] + rows[f"difference {end}"]
        rows[end] = metric.clipped(around_score if baseline else rows[f"score {end}"])
    data = rows[["method", "is_reference", leaderboard.unit, "score", "low", "high"]]
    caption = say("leaderboard.figure", baseline=baseline, shown=len(shown), ranked=len(ranked), data=data, **facts)
    first = list(map(str, [*marked, *entries.kinds]))
    draw = Curves("score", axis_label(metric), first, leaderboard.unit, (), True, highlighted=first[: len(marked)])
    return [Figure(name, caption, data, draw, metric=metric.name), table]


def _table(whole: Board, name: str, has_records: bool, rows_in_page: int) -> Table:
    entries = whole.entries
    table = whole.table.assign(group=whole.groups(), **(whole.records() if has_records else {}))
    table["note"] = pd.Series(footnotes(entries)).map("; ".join)
    columns = ["kind", "corpora", "rank", "rank low", "rank high", "group", "score", "score low", "score high"]
    columns += ["wins", "ties", "losses"] if has_records else []
    columns += ["difference", "difference low", "difference high"] if entries.baseline else []
    columns += ["note"] if table["note"].any() else []
    caption = say(
        "leaderboard.table",
        whole=whole,
        entries=entries,
        is_resampled=whole.scores.shape[1] >= FEWEST_FOR_INTERVALS,
        has_records=has_records and table["wins"].notna().any(),
        has_gaps=table["rank"][table["kind"].isin(KINDS)].isna().any(),
        left_out=[corpus for corpus in entries.corpora if corpus not in whole.scores],
    )
    headings = {"rank": "mean rank", "score": entries.metric.label, "score low": "low", "score high": "high"}
    table = table[columns].rename_axis("method").reset_index().rename(columns=headings)
    formats = dict.fromkeys(["wins", "ties", "losses"], ".0f") | dict.fromkeys(
        ["mean rank", "rank low", "rank high"], ".1f"
    )
    return Table(name, caption, table, formats, rows_in_page)


def _critical_difference(whole: Board, name: str) -> Figure:
    ranked = whole.ranked.assign(group=whole.groups()).rename_axis("method").reset_index()
    draw = partial(draw_critical_difference, groups=tied_groups(whole.p.to_numpy()) if whole.can_be_tested else [])
    caption = say("leaderboard.ranks", whole=whole)
    return Figure(f"{name}_ranks", caption, ranked[["method", "kind", "rank", "group"]], draw)
