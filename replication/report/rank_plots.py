"""The critical-difference diagram of a leaderboard."""

from typing import Any

import pandas as pd

from replication.analysis.compare.entries import PRETRAINED, SUPERVISED, UNSTATED, UNSUPERVISED
from replication.report.plots import whole_numbers

_TWO_SIDED_WIDTH = 5  # inches. In a narrower figure, names on both sides would leave no room for the axis
_LOOKS = {
    UNSUPERVISED: {"color": "#0072B2", "marker": "o"},
    SUPERVISED: {"color": "#D55E00", "marker": "s"},
    PRETRAINED: {"color": "#009E73", "marker": "^"},
    UNSTATED: {"color": "#882255", "marker": "D"},
}


def draw_critical_difference(canvas: Any, data: pd.DataFrame, groups: list[range]) -> None:
    """Demšar's diagram, for rows in order of rank. Heights are counted in lines of text."""
    n, ranks, bars = len(data), data["rank"].to_numpy(), [group for group in groups if len(group) > 1]
    left = (n + 1) // 2 if canvas.get_figwidth() >= _TWO_SIDED_WIDTH else n
    first_line = 1 + 0.45 * len(bars)
    axes = canvas.subplots()
    canvas.set_figheight(0.85 + 0.18 * (first_line + left))
    axes.set(xlim=(1, n), ylim=(first_line + left - 0.5, 0), yticks=[], xlabel="Mean rank")
    axes.xaxis.set_label_position("top")
    axes.xaxis.tick_top()
    whole_numbers(axes.xaxis)
    for side, spine in axes.spines.items():
        spine.set_visible(side == "top")
    for place, (method, kind, rank) in enumerate(data[["method", "kind", "rank"]].to_numpy()):
        is_left, look = place < left, _LOOKS[kind]
        depth, edge = first_line + (place if is_left else n - 1 - place), 1 if is_left else n
        axes.plot([rank, rank, edge], [0, depth, depth], color=look["color"], linewidth=0.6, clip_on=False)
        axes.plot(edge, depth, **look, linestyle="", clip_on=False, gid=kind)
        side = {"xytext": (-6, 0), "ha": "right"} if is_left else {"xytext": (6, 0), "ha": "left"}
        axes.annotate(f"{method} ({rank:.1f})", (edge, depth), textcoords="offset points", va="center", **side)
    for level, group in enumerate(bars):
        axes.plot(ranks[[group[0], group[-1]]], [0.55 + 0.45 * level] * 2, color="black", linewidth=2.2, clip_on=False)
    _legend(canvas, axes)


def _legend(canvas: Any, axes: Any) -> None:
    entries = {line.get_gid(): line for line in axes.lines if line.get_gid()}
    canvas.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=len(entries))
