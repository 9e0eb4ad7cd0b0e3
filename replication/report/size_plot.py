"""Drawing score against bytes per document."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.ticker import FixedLocator

from replication.analysis.tables.keys import Key
from replication.report.plots import log_scale, panels
from replication.report.styles import styles

_FRONTIER = {"color": "#f0d9a8", "linewidth": 4.5, "zorder": 0.5, "solid_joinstyle": "miter", "gid": "frontier"}
_REFERENCE_LINES = ("--", ":", "-.")
_MOST_TICKS = 8


def draw_score_against_bytes(canvas: Any, data: pd.DataFrame, y: str, label: str, first: Sequence[Key]) -> None:
    look = styles(data["method"][data["kind"] == "setting"], first)
    scale = 100 if label.endswith("(%)") else 1
    references = list(data["method"][data["kind"] == "reference"].unique())
    for axes, panel in panels(canvas, data, ("corpus",), 2, 3.3 if data["corpus"].nunique() == 1 else 2.5):
        settings = panel[panel["kind"] == "setting"]
        for method, curve in settings.groupby("method", sort=False):
            # Of several dims that take the same bytes, the best.
            curve = curve.drop_duplicates("bytes_per_document")
            axes.plot(curve["bytes_per_document"], scale * curve[y], **look[str(method)])
        best = settings[settings["on_frontier"]]
        sizes = [*best["bytes_per_document"], settings["bytes_per_document"].max()]
        axes.step(sizes, scale * best[y].iloc[[*range(len(best)), -1]], where="post", **_FRONTIER)
        axes.vlines(best["bytes_per_document"], scale * best["low"], scale * best["high"], "#777777", linewidth=0.6)
        for method, score in panel[panel["kind"] == "reference"][["method", y]].to_numpy():
            line = _REFERENCE_LINES[references.index(method) % len(_REFERENCE_LINES)]
            axes.axhline(scale * score, color="#333333", linewidth=0.8, linestyle=line, zorder=1, gid=method)
        axes.set(xlabel="Bytes per document", ylabel=label)
        log_scale(axes, "x")
        _tick_powers_of_two(axes, settings["bytes_per_document"])


def _tick_powers_of_two(axes: Any, sizes: pd.Series) -> None:
    powers = range(math.floor(math.log2(max(sizes.min(), 1))), math.ceil(math.log2(max(sizes.max(), 1))) + 1)
    axes.set_xlim(2 ** (powers[0] - 0.2), 2 ** (powers[-1] + 0.2))
    axes.xaxis.set_major_locator(FixedLocator([2**power for power in powers[:: math.ceil(len(powers) / _MOST_TICKS)]]))
    axes.xaxis.set_minor_locator(FixedLocator([]))
