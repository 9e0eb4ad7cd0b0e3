"""What the reducers did: prototypes, cost and top terms."""

from functools import partial
from typing import Any

import pandas as pd

from replication.analysis.compare.averages import over_dims
from replication.analysis.compare.view import View, by
from replication.analysis.tables.keys import Key
from replication.report.document import Block, Figure, Section, Table
from replication.report.plots import draw_curves, log_scale, panels, whole_numbers
from replication.report.styles import grey_remark, leaders, styles

_COMPONENTS_SHOWN = 4


def prototypes(view: View) -> Section | None:
    if (data := _means(view, "distinct_prototypes")).empty:
        return None
    caption = (
        "The number of distinct prototypes, averaged over seeds. Prototypes are distinct if their cosine similarity "
        "is below 0.999. If none had merged, their number would equal the number of dimensions. The score of a "
        "fuzzy reducer can jump at a dim where fewer of them merge."
    )
    first = leaders(view)
    draw = partial(draw_curves, y="distinct_prototypes", label="Distinct prototypes", first=first, counts=True)
    figure = Figure("prototypes", caption + grey_remark(data["method"], first), data, draw)
    return Section("Merged prototypes", [figure, *_stuck(view)])


def _stuck(view: View) -> list[Block]:
    if "stuck_prototypes" not in view.cells:
        return []
    columns = ["documents", "iterations", "distinct_prototypes", "stuck_prototypes", view.scorer.main.name]
    means = (
        view.cells.reindex(columns=["condition", "method", "dim", *columns])
        .groupby(["condition", "method", "dim"], sort=False)[columns]
        .mean()
        .reset_index()
    )
    if (table := means[means["stuck_prototypes"] > means["dim"] / 2]).empty:
        return []
    headings = ["corpus", "reducer", "dim", "documents", "rounds", "distinct", "stuck", view.scorer.main.label]
    caption = (
        "In these fits most prototypes are distinct only because each is stuck on one document. A prototype starts at "
        "a document, which then has weight 1 in its mean. With k clusters and fuzzifier m, each of the n other "
        "documents has a weight of about 1/k^m. If n/k^m is below about 1, the prototype hardly moves and the fit "
        "stops early. The features then only measure a document's similarity to k random documents."
    )
    table, formats = table.set_axis(headings, axis=1), dict.fromkeys(headings[3:7], ",.0f")
    return [Table("stuck_prototypes", caption, table, formats, headings={"rounds": "iterations"})]


def cost(view: View) -> Section | None:
    first = leaders(view)
    costs = view.cells[["cell", "condition", "method"]].merge(view.tables.costs, on="cell")
    if len(costs):
        largest = costs["documents"] == costs.groupby("condition")["documents"].transform("max")
        varied = costs.groupby(["condition", "method", "dim"])["documents"].transform("nunique") > 1
        parts = [costs[largest].assign(against="dim"), costs[varied].assign(against="documents")]
        data = pd.concat(
            [part[part["condition"] == condition] for condition in costs["condition"].unique() for part in parts]
        )
        caption = (
            "CPU seconds of uncached fits on one thread, with a separate fit for each dim. Time against dim is "
            "measured on all documents. Time against the number of documents is measured on random subsets, at one "
            "dim."
        )
        caption += grey_remark(data["method"], first)
        figure = Figure("cost", caption, data.drop(columns="cell"), partial(_draw_costs, first=first))
        return Section("Cost", [figure, *_iterations(costs[largest])])
    data = _means(view, "reduce_seconds")
    if data.empty or (data := data[(data["dim"] > 0) & (data["reduce_seconds"] > 0)]).empty:
        return None
    caption = "CPU seconds to fit the reducer during the sweep, on a logarithmic axis." + shared_fits_remark(view)
    caption += " For a fair comparison of times, run fuzzylash time." + grey_remark(data["method"], first)
    draw = partial(draw_curves, y="reduce_seconds", label="Seconds", first=first, log=True)
    return Section("Cost", [Figure("cost", caption, data, draw)])


def _iterations(costs: pd.DataFrame) -> list[Block]:
    if "rounds" not in costs or costs["rounds"].isna().all():
        return []
    table = costs.pivot_table("rounds", ["condition", "method"], "dim", sort=False).sort_index(axis=1)
    table = table.rename(columns="k = {}".format).rename_axis(["corpus", "reducer"]).reset_index()
    caption = (
        "The number of iterations in the fits on all documents. A fit that stops after few iterations is fast, even "
        "if each iteration is slow."
    )
    return [Table("rounds", caption, table, dict.fromkeys(table, ".0f"))]


def shared_fits_remark(view: View) -> str:
    if "fitted_dim" not in view.cells:
        return ""
    shared = (view.cells["fitted_dim"] > view.cells["dim"])[view.cells["dim"] > 0].any()
    return (
        " Where several dims shared one fit, each is shown with its whole time, which overstates the smaller."
        if shared
        else ""
    )


def top_terms(view: View) -> Section | None:
    cells = over_dims(view.cells)
    terms = cells[["cell", "condition", "method", "dim"]].merge(view.tables.top_terms, on="cell")
    if terms.empty:
        return None
    table = terms[terms["component"] <= _COMPONENTS_SHOWN].drop(columns="cell")
    fit = "fold" if (cells["task"] == "classify").all() else "fit"
    caption = (
        "The terms with the largest weights in the first components or prototypes. For a method that selects terms, "
        f"some of those are shown. They come from the smallest dim, the lowest seed and the first {fit}. Prototypes "
        "that have merged show the same terms."
    )
    blocks: list[Block] = [
        Table("top_terms", caption, table.rename(columns={"condition": "corpus", "method": "reducer"}))
    ]
    return Section("Top terms", blocks)


def _means(view: View, column: str) -> pd.DataFrame:
    if column not in view.cells:
        return pd.DataFrame()
    cells = over_dims(view.cells).dropna(subset=column)
    return cells.groupby(["condition", "method", "dim"], sort=False)[column].mean().reset_index()


def _draw_costs(canvas: Any, data: pd.DataFrame, first: list[Key]) -> None:
    look = styles(data["method"], first)
    for axes, rows in panels(canvas, data.assign(title="against " + data["against"]), ("condition", "title"), 2, 2.1):
        variable = rows["against"].iloc[0]
        for method, curve in by(rows.sort_values(variable, kind="stable"), "method"):
            axes.plot(curve[variable], curve["seconds"], **look[method])
        axes.set(
            xlabel="Number of dimensions" if variable == "dim" else f"Documents, at k = {rows['dim'].iloc[0]}",
            ylabel="Seconds",
        )
        if variable == "dim":
            whole_numbers(axes.xaxis)
        else:
            log_scale(axes, "x")
        log_scale(axes, "y")
