"""Drawing: small multiples with one legend."""

import io
import math
import textwrap
import warnings
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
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
from replication.report.document import Figure, with_visible_text
from replication.report.fonts import fonts_for
from replication.report.styles import REFERENCE, Style, styles

_STYLE: Any = {
    **{"font.size": 8, "axes.titlesize": 8.5, "legend.frameon": False, "lines.linewidth": 1.1, "lines.markersize": 4},
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.formatter.useoffset": False},
    **{"text.parse_math": False, "pdf.fonttype": 42, "svg.hashsalt": "fuzzylash"},  # users' $ stays a $
}
_UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_DPI = 220


@dataclass(frozen=True)
class PlotOptions:
    """For the figures of the main score."""

    range: Sequence[float] | None = None  # of the vertical axis, in its own unit
    title: str | None = None
    references: str = "auto"  # or all, or none
    lines: dict[str, float] = field(default_factory=dict)  # further reference lines, by name


class Canvas(matplotlib.figure.Figure):
    """It shows in a notebook without pyplot, whose list of open figures is global state."""

    options = PlotOptions()

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png", dpi=120)
        return buffer.getvalue()


def render(figure: Figure, formats: Collection[str], width: float, options: PlotOptions) -> dict[str, bytes]:
    """The figure's files, by format. `width` is in inches."""
    files = {}
    with _drawn(figure, width, options) as canvas, ThreadPoolExecutor(1) as helper:
        # savefig would draw each format twice, to lay it out first. One layout serves them all.
        raster = FigureCanvasAgg(canvas)
        canvas.set_dpi(_DPI)
        ConstrainedLayoutEngine().execute(canvas)
        canvas.set_layout_engine(None)
        raster.draw()
        image = Image.fromarray(np.asarray(raster.buffer_rgba())).convert("RGB")
        png = helper.submit(_png, image)  # Pillow needs no interpreter lock, so it works beside Matplotlib
        for kind in formats:
            if kind != "png":
                canvas.savefig(buffer := io.BytesIO(), format=kind, dpi=_DPI, metadata=_UNDATED[kind])
                files[kind] = buffer.getvalue()
    return {kind: png.result() if kind == "png" else files[kind] for kind in formats}


def as_matplotlib(figure: Figure, width: float) -> matplotlib.figure.Figure:
    with _drawn(figure, width, PlotOptions()) as canvas:
        canvas.draw_without_rendering()  # ticks are made when first drawn, and must get our style
    return canvas


@contextmanager
def _drawn(figure: Figure, width: float, options: PlotOptions) -> Iterator[Canvas]:
    with matplotlib.rc_context(_STYLE | {"font.family": fonts_for(figure.data).families}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the caption says so
        canvas = Canvas(figsize=(width, 3), layout="constrained")
        canvas.options = options
        figure.draw(canvas, with_visible_text(figure.data))
        yield canvas


def panels(
    canvas: Any, data: pd.DataFrame, keys: Sequence[str], across: int = 2, height: float = 2.5, **options: Any
) -> Iterator[tuple[Any, pd.DataFrame]]:
    """A titled axes and its rows for each value of the keys, and one legend below them all."""
    groups = list(data.groupby(list(keys), sort=False)) if keys else [((), data)]
    if len(groups) == 1:
        height = max(height, min(0.55 * canvas.get_figwidth(), 3.3))
    across = max(1, min(across, len(groups), int(canvas.get_figwidth() / 2.1)))
    down = math.ceil(len(groups) / across)
    grid = canvas.subplots(down, across, squeeze=False, **options).ravel()
    for index, (values, rows) in enumerate(groups):
        letter = f"({chr(ord('a') + index)}) " if 1 < len(groups) <= 26 else ""
        title = letter + ", ".join(map(str, values))
        if canvas.options.title is not None and len(groups) == 1:
            title = canvas.options.title
        grid[index].set_title(textwrap.fill(title, int(13 * canvas.get_figwidth() / across)), loc="left")
        yield grid[index], rows
    if canvas.options.title and len(groups) > 1:
        canvas.suptitle(canvas.options.title)
    for axes in grid[len(groups) :]:
        axes.remove()
    entries = {line.get_gid(): line for axes in canvas.axes for line in axes.lines if line.get_gid()}
    entries = dict(sorted(entries.items(), key=lambda entry: entry[0] in ("others", "majority rate")))
    longest = max(map(len, entries), default=1)
    columns = max(1, min(len(entries), int(canvas.get_figwidth() / (0.5 + 0.058 * longest))))
    canvas.set_figheight(height * down + 0.15 + 0.17 * math.ceil(len(entries) / columns))
    if entries:
        canvas.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns, columnspacing=1)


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


def draw_leads(canvas: Any, data: pd.DataFrame, label: str) -> None:
    """Differences around a line at 0. The columns are `case`, `method`, `lead`, and optionally `low` and `high`."""
    height = 0.8 + 0.2 * data["case"].nunique()
    for axes, rows in panels(canvas, data, (), height=height):
        axes.axvline(0, **REFERENCE)
        draw_dots(axes, rows, "case", "lead", styles(rows["method"]))
        axes.set_xlabel(label)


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


def _png(image: Image.Image) -> bytes:
    """With a palette of 256 colours, which takes a third of the size in a page that embeds its figures."""
    image = image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    image.save(buffer := io.BytesIO(), "png", dpi=(_DPI, _DPI))
    return buffer.getvalue()
