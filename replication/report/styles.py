"""How a series looks. A method keeps its colour across figures, and its marker and dashes tell it apart in grey."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.against_baseline import choose_baseline
from replication.analysis.compare.averages import over_dims
from replication.analysis.compare.view import View
from replication.analysis.tables.method_settings import shipped_flat
from replication.io.text import visible
from replication.report.wording import read_yaml

MOST_PICKED = 6
REFERENCE: dict[str, Any] = {"color": "#555555", "linewidth": 0.6, "zorder": 1}
_MARKERS = "os^vDPX<>*ph"
_LINES = ("-", "--", "-", "--", "-.", ":", "-.")
_GREY = {"color": "#c4c4c4", "marker": ".", "linestyle": "-", "zorder": 1.5, "gid": "others"}

Style = dict[str, Any]  # for axes.plot; `gid` is its entry in the legend


def leaders(view: View) -> list[str]:
    """The order in which methods get a colour: the user's, the baseline, the best fuzzy one, then by score."""
    cells, metric = view.cells, view.main_metric
    family, merit = cells["family"].map(str), metric.direction * cells[metric.name]
    if view.is_about_size:  # at the largest size, nearly every method is good
        merit = (merit - merit.groupby([cells["split"], cells["bytes_per_document"]]).transform("max")).groupby(family)
        by_family = merit.mean() + 1e-3 * merit.size()
    else:
        by_family = merit.groupby([family, cells["split"]]).max().groupby(level=0).mean()
    ordered = by_family.sort_values(ascending=False, kind="stable").index.tolist()
    users_labels = set(users_cells(view)["family"].map(str))
    users = [label for label in ordered if label in users_labels]
    baseline = [str(chosen.method)] if (chosen := choose_baseline(view)) else []
    swept = over_dims(cells)
    fuzzy_labels = set(swept["family"][swept["is_fuzzy"]].map(str))
    fuzzy = [label for label in ordered if label in fuzzy_labels]
    return list(dict.fromkeys([*users[: MOST_PICKED - 1], *baseline, *users, *fuzzy[:1], *ordered]))


def users_cells(view: View) -> pd.DataFrame:
    """Those of methods that the package lacks, that the user named, or that are ranked among the benchmark's."""
    cells, stored = view.cells, view.tables.cells
    known = stored.keys() & cells["cell"].tolist()
    given = [key for key in known if stored[key].reducer.is_given or stored[key].quantiser.is_given]
    is_own = cells["cell"].isin(given)
    for group in ("reducer", "quantiser"):
        is_own |= ~cells[group].isin([*shipped_flat(group), *view.tables.about.entries])
    is_beside_benchmark = cells["from_benchmark"].any() & ~cells["from_benchmark"]
    return cells[is_own | is_beside_benchmark | cells["has_chosen_name"]]


def picked(series: Iterable[str], first: Sequence[str] = ()) -> list[str]:
    """`series` are labels as they are drawn, with visible control characters."""
    labels = list(dict.fromkeys(series))
    leading = [label for label in map(visible, first) if label in labels]
    return list(dict.fromkeys([*leading, *labels]))[:MOST_PICKED]


def style_of(label: str, first: Sequence[str]) -> Style:
    """A user's method goes by its place among such methods in `first`, which the figures of a report share."""
    palettes, shipped = read_yaml("colours.yaml"), _shipped_slots()
    if label in palettes["methods"]:
        colour, slot = palettes["methods"][label], list(palettes["methods"]).index(label)
    else:
        users = [other for other in dict.fromkeys([*map(visible, first), label]) if other not in shipped]
        palette = palettes["shipped" if label in shipped else "users"]
        slot = shipped[label] if label in shipped else users.index(label)
        colour, slot = palette[slot % len(palette)], slot + len(_MARKERS) - 3
    marker, line = _MARKERS[slot % len(_MARKERS)], _LINES[slot % len(_LINES)]
    return {"color": colour, "marker": marker, "linestyle": line, "gid": label}


@cache
def _shipped_slots() -> dict[str, int]:
    reducers, quantisers = (
        [names.shown(group, name) for name in shipped_flat(group)] for group in ("reducer", "quantiser")
    )
    slots = {label: slot for labels in (reducers, quantisers) for slot, label in enumerate(sorted(labels))}
    return slots | {f"{one} + {other}": slots[one] + 3 * slots[other] for one in reducers for other in quantisers}


def styles(series: Iterable[str], first: Sequence[str] = ()) -> dict[str, Style]:
    """No more get a colour than a reader can tell apart. The rest are grey."""
    labels = list(dict.fromkeys(series))
    looks: dict[str, Style] = {}
    for label in picked(labels, first):
        looks[label] = _apart(style_of(label, [*first, *labels]), list(looks.values()))
    return {label: looks.get(label, _GREY) for label in labels}


def _apart(style: Style, others: list[Style]) -> Style:
    """There are more methods than colours. Of two with one colour in a figure, the later changes it, and its marker."""
    colours, markers = ({other[key] for other in others} for key in ("color", "marker"))
    if style["color"] not in colours:
        return style
    colour = next(colour for colour in read_yaml("colours.yaml")["shipped"] if colour not in colours)
    marker = next(marker for marker in (style["marker"], *_MARKERS) if marker not in markers)
    return style | {"color": colour, "marker": marker}


def class_styles(classes: Sequence[str]) -> dict[str, Style]:
    """For dots. The first classes get colours that differ even in a crowd, and the rest are grey."""
    looks = {name: _GREY | {"linestyle": "", "marker": "o"} for name in classes}
    for name, colour, marker in zip(classes, read_yaml("colours.yaml")["classes"], _MARKERS, strict=False):
        looks[name] = {"color": colour, "marker": marker, "linestyle": "", "gid": name}
    return looks


def grey_remark(series: Iterable[Any], first: Sequence[str]) -> str:
    """For a caption."""
    labels = list(dict.fromkeys(map(str, series)))
    coloured = picked(map(visible, labels), first)
    grey = [label for label in labels if visible(label) not in coloured]
    return f" In grey: {names.enumerated(grey, 8)}." if grey else ""
