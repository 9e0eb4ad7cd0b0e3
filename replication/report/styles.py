"""How a series looks: colour-blind-safe, legible in grey, and never more than a reader can tell apart."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.against_baseline import choose_baseline
from replication.analysis.compare.averages import over_dims
from replication.analysis.compare.view import View
from replication.analysis.tables.keys import Key
from replication.analysis.tables.migration import shipped_flat
from replication.io.text import visible

MOST_PICKED = 6
REFERENCE: dict[str, Any] = {"color": "#555555", "linewidth": 0.6, "zorder": 1}
# Okabe and Ito's palette, without its yellow, is for the shipped reducers. Tol's muted one is for all else.
_SHIPPED_COLOURS = ("#0072B2", "#56B4E9", "#D55E00", "#E69F00", "#009E73", "#CC79A7", "#000000")
_OTHER_COLOURS = ("#882255", "#999933", "#332288", "#44AA99", "#AA4499", "#117733")
_SHIPPED_MARKERS, _OTHER_MARKERS = "os^vDPX<>", "*phd8H"
_LINES = ("-", "--", "-", "--", "-.", ":", "-.")
_SHIPPED = [label for label in names.all_shown("reducer") if label != names.shown("reducer", "fc")]
_GREY = {"color": "#c4c4c4", "marker": ".", "linestyle": "-", "zorder": 1.5, "gid": "others"}

Style = dict[str, Any]  # for axes.plot; `gid` is its entry in the legend


def leaders(view: View) -> list[Key]:
    """The order in which methods get a colour: the user's, the baseline, the best fuzzy one, then by score."""
    cells, metric = view.cells, view.main_metric
    merit = metric.direction * cells[metric.name]
    merit = merit.groupby([cells["method"], cells["split"]]).max().groupby("method").mean()
    ordered = merit.sort_values(ascending=False, kind="stable").index.tolist()
    users = users_methods(view)
    baseline = [chosen.method] if (chosen := choose_baseline(view)) else []
    own = [method for method in ordered if method in users]
    swept = over_dims(cells)
    fuzzy = pd.Index(ordered).intersection(swept["method"][swept["is_fuzzy"]].unique(), sort=False)
    return list(dict.fromkeys([*own[: MOST_PICKED - 1], *baseline, *own, *fuzzy[:1], *ordered]))


def users_cells(view: View) -> pd.DataFrame:
    """Those of methods that the package lacks, that the user named, or that are ranked among the benchmark's."""
    cells, stored = view.cells, view.tables.cells
    is_own = cells["cell"].isin(
        [key for key, cell in stored.items() if cell.reducer.is_given or cell.quantiser.is_given]
    )
    for group in ("reducer", "quantiser"):
        is_own |= ~cells[group].isin([*shipped_flat(group), *view.tables.about.entries])
    is_beside_benchmark = cells["from_benchmark"].any() & ~cells["from_benchmark"]
    return cells[is_own | is_beside_benchmark | cells["has_chosen_name"]]


def users_methods(view: View) -> set[Key]:
    return set(users_cells(view)["method"])


def picked(series: Iterable[Any], first: Sequence[Any] = ()) -> list[Any]:
    labels = list(dict.fromkeys(series))
    leading = [label for label in first if label in labels]
    chosen = list(dict.fromkeys([*leading, *labels]))[:MOST_PICKED]
    return [label for label in labels if label in chosen]


def styles(series: Iterable[str], leading: Sequence[Key] = ()) -> dict[str, Style]:
    """No two share a colour, and a shipped reducer keeps its own unless an earlier one has it. The rest are grey."""
    labels, first = list(dict.fromkeys(series)), [visible(key.label) for key in leading]  # as a figure spells them
    shown = picked(labels, first)
    looks: dict[str, Style] = dict.fromkeys(labels, _GREY)
    # The leaders' colours are settled first, even in a figure that lacks some of them, so that all figures agree.
    colours = _colours([label for label in first[:MOST_PICKED] if label in _SHIPPED], {})
    colours = {label: colour for label, colour in colours.items() if label in shown}
    for label, colour in _colours([label for label in shown if label in _SHIPPED], colours).items():
        slot = _SHIPPED.index(label)
        marker, line = _SHIPPED_MARKERS[slot % len(_SHIPPED_MARKERS)], _LINES[slot % len(_LINES)]
        looks[label] = {"color": colour, "marker": marker, "linestyle": line, "gid": label}
    for slot, label in enumerate(label for label in shown if label not in _SHIPPED):
        marker, line = _OTHER_MARKERS[slot], _LINES[slot]
        looks[label] = {"color": _OTHER_COLOURS[slot], "marker": marker, "linestyle": line, "gid": label}
    return looks


def class_styles(classes: Sequence[str]) -> dict[str, Style]:
    """For dots. The first classes get colours that differ even in a crowd, and the rest are grey."""
    colours = [_SHIPPED_COLOURS[slot] for slot in (0, 2, 4, 3, 5, 6)]
    looks = {name: _GREY | {"linestyle": "", "marker": "o"} for name in classes}
    for name, colour, marker in zip(classes, colours, _SHIPPED_MARKERS, strict=False):
        looks[name] = {"color": colour, "marker": marker, "linestyle": "", "gid": name}
    return looks


def _colours(labels: list[str], settled: dict[str, str]) -> dict[str, str]:
    colours = dict(settled)
    for slot, label in enumerate(_SHIPPED):
        if label in labels and label not in colours:
            free = [colour for colour in _SHIPPED_COLOURS if colour not in colours.values()]
            usual = _SHIPPED_COLOURS[slot % len(_SHIPPED_COLOURS)]
            colours[label] = usual if usual in free else free[-1]
    return colours


def grey_remark(series: Iterable[Key | str], first: Sequence[Key]) -> str:
    """For a caption."""
    labels = list(dict.fromkeys(map(str, series)))
    coloured = picked(labels, [key.label for key in first])
    grey = [label for label in labels if label not in coloured]
    return f" In grey: {names.enumerated(grey)}." if grey else ""
