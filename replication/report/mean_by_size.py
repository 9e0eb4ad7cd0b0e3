"""For a paper: score against size, averaged over corpora, as one small figure and one compact table."""

from functools import partial
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator

from replication.analysis.compare.by_task import Leaderboard
from replication.analysis.compare.entries import UNREDUCED
from replication.analysis.tables.keys import Key
from replication.report.document import Figure, Table
from replication.report.method_notes import highlighted
from replication.report.plots import axis_label
from replication.report.styles import MOST_PICKED
from replication.wording import counted

_HIGHLIGHTED, _OTHER, _REFERENCE = "highlighted", "method", "reference"
# Each line has its own marker and dashes, so that the figure can be printed in grey.
_LOOKS: tuple[dict[str, Any], ...] = (
    {"color": "#D55E00", "marker": "o", "linestyle": "-"},
    {"color": "#0072B2", "marker": "s", "linestyle": (0, (4, 1.5))},
    {"color": "#009E73", "marker": "^", "linestyle": (0, (1, 1))},
    {"color": "#CC79A7", "marker": "D", "linestyle": (0, (5, 1.2, 1, 1.2))},
    {"color": "#E69F00", "marker": "v", "linestyle": (0, (2, 2))},
    {"color": "#56B4E9", "marker": "X", "linestyle": (0, (4, 1, 1, 1, 1, 1))},
)
_REFERENCE_LINES = ("-", (0, (8, 3)), (0, (1, 3)))
_NARROW = 5  # inches, below which the axis is shorter than its label in one line
_DODGE = 0.012  # of the axis, between the bars of neighbouring methods


def blocks(board: Leaderboard, name: str) -> list[Figure | Table]:
    boards = {size: found for size, found in board.by_size.items() if len(found.ranked)}
    if not boards:
        return []
    usual = boards.get(board.usual_size or 0) or next(iter(boards.values()))
    # A size at which other corpora count would bend every line.
    boards = {size: found for size, found in boards.items() if found.scores.columns.equals(usual.scores.columns)}
    rows = pd.concat({size: found.table for size, found in boards.items()}, names=["size", "method"]).reset_index()
    rows = rows[rows["rank"].notna() | ((rows["kind"] == UNREDUCED) & rows["score"].notna())]
    order = [entry for entry in dict.fromkeys([*usual.ranked.index, *rows["method"]]) if entry in set(rows["method"])]
    order.sort(key=lambda entry: board.entries.kinds[entry] == UNREDUCED)
    n, classifier = usual.scores.shape[1], f", with {board.model}" if board.model else ""
    what = f"Mean {board.entries.metric.label} on {counted(n, 'corpus', 'corpora')}{classifier}"
    return [_figure(board, name, rows, order, what, n), _table(board, name, rows, order, what)]


def _figure(board: Leaderboard, name: str, rows: pd.DataFrame, order: list[Key], what: str, n: int) -> Figure:
    entries, is_reference = board.entries, rows["kind"] == UNREDUCED
    ranked = [entry for entry in order if entries.kinds[entry] != UNREDUCED]
    marked = highlighted(entries)
    first = [entry for entry in ranked if entry in marked][: MOST_PICKED - 1]
    shown = list(dict.fromkeys([*first, *(entry for entry in ranked if entry == entries.baseline), *ranked]))
    rows = rows.assign(role=np.select([is_reference, rows["method"].isin(first)], [_REFERENCE, _HIGHLIGHTED], _OTHER))
    rows = pd.concat([*(rows[rows["method"] == entry] for entry in shown[:MOST_PICKED]), rows[is_reference]])
    if entries.baseline in shown:
        ends = {end: rows["score"] - rows["difference"] + rows[f"difference {end}"] for end in ("low", "high")}
        bars = f"the difference from {entries.baseline}, so a bar that misses its line is a clear difference"
    else:
        ends, bars = {end: rows[f"score {end}"] for end in ("low", "high")}, "the mean"
    ends = {end: entries.metric.clipped(values) for end, values in ends.items()}
    data = rows[["method", "role", "size", "score"]].assign(**ends).rename(columns={"size": board.unit})
    caption = f"{what}, against size."
    if data["low"].notna().any():
        caption += f" Bars are 95% intervals, across the corpora, of {bars}."
    if len(shown) > MOST_PICKED:
        caption += f" It shows {MOST_PICKED} of the {len(shown)} methods. The table has them all."
    label = f"{axis_label(entries.metric)}{f', mean of {n} corpora' if n > 1 else ''}"
    return Figure(
        name, caption, data, partial(_draw, unit=board.unit, label=label, in_percent=entries.metric.in_percent)
    )


def _table(board: Leaderboard, name: str, rows: pd.DataFrame, order: list[Key], what: str) -> Table:
    scores = rows.pivot_table("score", "method", "size", sort=False).reindex(order).sort_index(axis=1)
    competing = (
        scores.round(3)[[board.entries.kinds[entry] != UNREDUCED for entry in order]] * board.entries.metric.direction
    )
    bold = {(int(row), int(column) + 1) for row, column in np.argwhere((competing == competing.max()).to_numpy())}
    table = scores.rename(columns=str).rename_axis(index="method", columns=None).reset_index()
    caption = f"{what}, by the number of {board.unit}. The best mean of each size is in bold."
    return Table(name, caption, table, rows_in_page=60, bold=bold)


def _draw(canvas: Any, data: pd.DataFrame, unit: str, label: str, in_percent: bool) -> None:
    axes, width, scale = canvas.subplots(), canvas.get_figwidth(), 100 if in_percent else 1
    curves = list(data[data["role"] != _REFERENCE].groupby("method", sort=False))
    sizes = sorted(set(data[unit]))
    span = max(sizes[-1] / sizes[0], 2)
    for place, ((method, curve), look) in enumerate(zip(curves, _LOOKS, strict=False)):
        is_highlighted = curve["role"].iloc[0] == _HIGHLIGHTED
        x = curve[unit] * span ** (_DODGE * (place - (len(curves) - 1) / 2))
        weight: Any = {"linewidth": 2, "markersize": 5, "zorder": 3} if is_highlighted else {"markerfacecolor": "white"}
        axes.plot(x, scale * curve["score"], **look, **weight, gid=method)
        axes.vlines(x, scale * curve["low"], scale * curve["high"], look["color"], linewidth=0.6, zorder=1)
    references = data[data["role"] == _REFERENCE].drop_duplicates("method")
    for (method, score), line in zip(references[["method", "score"]].to_numpy(), _REFERENCE_LINES, strict=False):
        axes.axhline(scale * score, color="#555555", linewidth=0.6, linestyle=line, zorder=0, gid=method)
    axes.set(xscale="log", xlim=(sizes[0] / span**0.08, sizes[-1] * span**0.08))
    axes.set_ylabel(label.replace(", ", ",\n") if width < _NARROW else label)
    axes.set_xlabel("Bytes per document" if unit == "bytes" else "Number of dimensions")
    ticks = sizes if len(sizes) <= 6 else [sizes[0], sizes[len(sizes) // 3], sizes[-1]]
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    lines = {line.get_gid(): line for line in axes.lines}
    columns = max(1, min(len(lines), int(width / (0.5 + 0.055 * max(map(len, lines))))))
    canvas.set_figheight(min(0.62 * width, 3.4) + 0.1 + 0.16 * ceil(len(lines) / columns))
    legend = canvas.legend(
        lines.values(),
        lines.keys(),
        loc="outside lower center",
        ncols=columns,
        fontsize=7,
        handlelength=3,
        columnspacing=1,
    )
    for text in legend.get_texts():
        if text.get_text() in set(data["method"][data["role"] == _HIGHLIGHTED]):
            text.set_fontweight("bold")
