"""Drawing: small multiples with one legend."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import matplotlib.figure
import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from PIL import Image

from replication.analysis.scoring.metrics import Metric
from replication.analysis.tables.keys import Key
from replication.report.document import Figure, with_visible_text
from replication.report.fonts import fonts_for
from replication.report.styles import MOST_PICKED, REFERENCE, Style, styles

_STYLE: Any = {
    **{"font.size": 8, "axes.titlesize": 8.5, "legend.frameon": False, "lines.linewidth": 1.1, "lines.markersize": 4},
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.formatter.useoffset": False},
    **{"text.parse_math": False, "pdf.fonttype": 42, "svg.hashsalt": "fuzzylash"},  # users' $ stays a $
}
_UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_DPI = 220


class Canvas(matplotlib.figure.Figure):
    """It shows in a notebook without pyplot, whose list of open figures is global state."""

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png", dpi=120)
        return buffer.getvalue()


def render(figure: Figure, formats: Iterable[str], width: float) -> dict[str, bytes]:
    """The figure's files, by format. `width` is in inches."""
    files = {}
    with _drawn(figure, width) as canvas:
        # savefig would draw each format twice, to lay it out first. One layout serves them all.
        raster = FigureCanvasAgg(canvas)
        canvas.set_dpi(_DPI)
        ConstrainedLayoutEngine().execute(canvas)
        canvas.set_layout_engine(None)
        for kind in formats:
            if kind == "png":
                files[kind] = _png(raster)
            else:
                canvas.savefig(buffer := io.BytesIO(), format=kind, dpi=_DPI, metadata=_UNDATED[kind])
                files[kind] = buffer.getvalue()
    return files


def as_matplotlib(figure: Figure, width: float) -> matplotlib.figure.Figure:
    with _drawn(figure, width) as canvas:
        canvas.draw_without_rendering()  # ticks are made when first drawn, and must get our style
    return canvas


@contextmanager
def _drawn(figure: Figure, width: float) -> Iterator[Canvas]:
    with matplotlib.rc_context(_STYLE | {"font.family": fonts_for(figure.data).families}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the caption says so
        canvas = Canvas(figsize=(width, 3), layout="constrained")
        figure.draw(canvas, with_visible_text(figure.data))
        yield canvas


def panels(
    canvas: Any, data: pd.DataFrame, keys: Sequence[str], across: int = 2, height: float = 2.5, **options: Any
) -> Iterator[tuple[Any, pd.DataFrame]]:
    """A titled axes and its rows for each value of the keys, and one legend below them all."""
    groups = list(data.groupby(list(keys), sort=False))
    across = max(1, min(across, len(groups), int(canvas.get_figwidth() / 2.1)))
    down = math.ceil(len(groups) / across)
    grid = canvas.subplots(down, across, squeeze=False, **options).ravel()
    for index, (values, rows) in enumerate(groups):
        letter = f"({chr(ord('a') + index)}) " if 1 < len(groups) <= 26 else ""
        title = letter + ", ".join(map(str, values))
        grid[index].set_title(textwrap.fill(title, int(13 * canvas.get_figwidth() / across)), loc="left")
        yield grid[index], rows
    for axes in grid[len(groups) :]:
        axes.remove()
    entries = {line.get_gid(): line for axes in canvas.axes for line in axes.lines if line.get_gid()}
    entries = dict(sorted(entries.items(), key=lambda entry: entry[0] in ("others", "majority rate")))
    longest = max(map(len, entries), default=1)
    columns = max(1, min(len(entries), int(canvas.get_figwidth() / (0.55 + 0.062 * longest))))
    canvas.set_figheight(height * down + 0.15 + 0.17 * math.ceil(len(entries) / columns))
    if entries:
        canvas.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns, columnspacing=1.2)


def draw_curves(
    canvas: Any,
    data: pd.DataFrame,
    y: str,
    label: str,
    first: Sequence[Key],
    keys: Sequence[str] = ("condition",),
    log: bool = False,
    counts: bool = False,
) -> None:
    """`y` against dim, with the `first` methods in colour. Optional columns: low and high, and majority_rate."""
    look, scale = styles(data["method"], first), 100 if label.endswith("(%)") else 1
    across, height = (3, 2.1) if len(keys) > 1 and data[keys[1]].nunique() == 3 else (2, 2.5)
    # A corpus's classifiers share a scale, so that they can be compared.
    one_row_each = len(keys) > 1 and (data.groupby(keys[0])[keys[1]].nunique() == across).all()
    for axes, panel in panels(canvas, data, keys, across, height, sharey="row" if one_row_each else False):
        for method, curve in panel.groupby("method", sort=False):
            curve, style = curve.sort_values("dim"), look[str(method)]
            if (curve["dim"] == 0).all():
                axes.axhline(scale * curve[y].iloc[0], **(style | {"marker": ""}))
                continue
            axes.plot(curve["dim"], scale * curve[y], **style)
            if "low" in curve and len(curve) == 1:
                axes.vlines(curve["dim"], scale * curve["low"], scale * curve["high"], style["color"], linewidth=0.8)
            elif "low" in curve and panel["method"].nunique() <= MOST_PICKED:
                axes.fill_between(
                    curve["dim"],
                    scale * curve["low"],
                    scale * curve["high"],
                    color=style["color"],
                    alpha=0.11,
                    linewidth=0,
                )
                for end in ("low", "high"):  # where bands overlap, their edges tell them apart
                    edge = {"color": style["color"], "linestyle": style["linestyle"], "linewidth": 0.35, "alpha": 0.6}
                    axes.plot(curve["dim"], scale * curve[end], **edge)
        if "majority_rate" in panel and panel["majority_rate"].notna().any():
            axes.axhline(scale * panel["majority_rate"].mean(), **REFERENCE, gid="majority rate")
        axes.set(xlabel="Number of dimensions", ylabel=label)
        whole_numbers(axes.xaxis)
        if counts:
            dims = [panel["dim"].min(), panel["dim"].max()]
            axes.plot(dims, dims, **REFERENCE, gid="if none had merged")
            axes.set_ylim(bottom=0)
            whole_numbers(axes.yaxis)
        if log:
            log_scale(axes, "y")


def draw_dots(axes: Any, rows: pd.DataFrame, category: str, x: str, look: dict[str, Style]) -> None:
    """A row of dots per category, one for each method, with a bar from low to high if those columns are there."""
    place = {name: index for index, name in enumerate(rows[category].unique())}
    methods = list(rows["method"].unique())
    for index, method in enumerate(methods):
        dots = rows[rows["method"] == method]
        y = dots[category].map(place) + 0.6 * ((index + 0.5) / len(methods) - 0.5)
        axes.plot(dots[x], y, **(look[method] | {"linestyle": ""}))
        if "low" in dots:
            axes.hlines(y, dots["low"], dots["high"], look[method]["color"], linewidth=0.7)
    axes.set_yticks(range(len(place)), list(place))
    axes.set_yticks([index + 0.5 for index in range(len(place) - 1)], minor=True)
    axes.tick_params(axis="y", which="both", length=0)
    axes.grid(axis="y", which="minor", color="#eeeeee")
    axes.set_ylim(len(place) - 0.5, -0.5)


def whole_numbers(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def log_scale(axes: Any, which: str) -> None:
    """With plain numbers, since mathematical text is switched off."""
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def axis_label(metric: Metric) -> str:
    label = metric.label if metric.label[1].isupper() else metric.label[0].upper() + metric.label[1:]
    return f"{label} (%)" if metric.in_percent else label


def _png(raster: FigureCanvasAgg) -> bytes:
    """With a palette of 256 colours, which takes a third of the size in a page that embeds its figures."""
    raster.draw()
    image = Image.fromarray(np.asarray(raster.buffer_rgba())).convert("RGB")
    image = image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    image.save(buffer := io.BytesIO(), "png", dpi=(_DPI, _DPI))
    return buffer.getvalue()
