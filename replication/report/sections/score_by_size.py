"""How small the vectors can be: score against bytes per document."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from replication.analysis.compare.frontier import Frontier, frontiers
from replication.analysis.compare.view import View
from replication.analysis.scoring.metrics import Metric
from replication.report.document import Block, Figure, Section, Table
from replication.report.plots import axis_label
from replication.report.sections.reducers import shared_fits_remark
from replication.report.size_plot import draw_score_against_bytes
from replication.report.styles import grey_remark
from replication.wording import counted, in_bytes

TITLE = "Score against size"
_ENOUGH = 0.95  # of the unreduced score
_ROWS_IN_PAGE = 30
_SHARED = " Where several dims shared one fit, the time is that of the whole fitted reducer."
_FORMATS = {"bytes": ",.0f", "model (kB)": ",.1f", "query (ms)": ".2f", "share of unreduced": ".1%"}


def section(view: View) -> Section | None:
    metric = view.main_metric
    if not (found := list(frontiers(view, metric))):
        return None
    blocks: list[Block] = [figure(found, metric)]
    blocks += [_table(view, one, metric, number, found) for number, one in enumerate(found, 1)]
    return Section(TITLE, blocks, [f"{name(one, found)}: {sentence(one, metric)}" for one in found])


def name(frontier: Frontier, among: list[Frontier]) -> str:
    several = len({one.model for one in among}) > 1
    return f"{frontier.condition}, {frontier.model}" if several else str(frontier.condition)


def setting_name(row: pd.Series) -> str:
    """Without its bytes."""
    return f"{row['family']} at {counted(row['dim'], 'dimension')}" if row["dim"] else str(row["family"])


def sentence(frontier: Frontier, metric: Metric) -> str:
    """The smallest setting that keeps nearly all of the unreduced score, or else the best."""
    enough, whole = frontier.smallest_with(_ENOUGH), frontier.unreduced
    row = frontier.best if enough is None else enough
    size, score = in_bytes(row["bytes_per_document"], exact=True), metric.spell(row["score"])
    if whole is None or math.isnan(row["share"]):
        text = f"the best {metric.label} is {score}, from {setting_name(row)}, which takes {size} per document."
    else:
        full = f"unreduced vectors of {in_bytes(whole['bytes_per_document'], exact=True)}"
        verb = "keep" if row["share"] <= 1 else "reach"
        text = f"{size} per document {verb} {share(row)} of {metric.label}{interval(row)}. That is {setting_name(row)}"
        text += f". The {full} have {metric.spell(whole['score'])}." if whole["score"] < 1 else f", against {full}."
        if enough is None:
            text += f" No setting keeps {_ENOUGH:.0%}."
    bm25 = frontier.references[frontier.references["is_bm25"]]
    return text + "".join(f" BM25 has {metric.spell(score)}." for score in bm25["score"][:1])


def share(row: pd.Series) -> str:
    return _percent(row["share"], math.floor)


def interval(row: pd.Series) -> str:
    if math.isnan(row["share_low"]):
        return ""
    return f" (95% interval {_percent(row['share_low'], math.floor)} to {_percent(row['share_high'], math.ceil)})"


def _percent(value: float, rounded: Callable[[float], int]) -> str:
    return f"{rounded(round(100 * value, 6))}%"


def figure(found: list[Frontier], metric: Metric) -> Figure:
    data = pd.concat(_points(found, metric), ignore_index=True)
    # The methods that are most often on the frontier get the colours.
    settings = data[data["kind"] == "setting"]
    merits = settings.assign(merit=metric.direction * settings[metric.name]).groupby("method", sort=False)
    first = merits.agg({"on_frontier": "sum", "merit": "max"}).sort_values(["on_frontier", "merit"], ascending=False)
    caption = (
        f"{axis_label(metric)} against the measured bytes per document, on a logarithmic axis. The frontier is the "
        "best score at each size or less. Horizontal lines are the references. Bars are pointwise 95% intervals for "
        f"the settings on the frontier.{grey_remark(settings['method'], first.index.tolist())}"
    )
    draw = partial(draw_score_against_bytes, y=metric.name, label=axis_label(metric), first=first.index.tolist())
    return Figure("score_against_bytes", caption, data, draw)


def _points(found: list[Frontier], metric: Metric) -> Iterator[pd.DataFrame]:
    for one in found:
        for kind, rows in (("setting", one.table), ("reference", one.references.assign(on_frontier=False))):
            points = rows[["family", "dim", "bytes_per_document", "score", "low", "high", "on_frontier"]]
            points = points.rename(columns={"family": "method", "score": metric.name})
            if len(points):
                yield pd.concat(
                    [pd.DataFrame({"corpus": name(one, found), "kind": kind}, points.index), points], axis=1
                )


def _table(view: View, frontier: Frontier, metric: Metric, number: int, among: list[Frontier]) -> Table:
    rows = pd.concat([frontier.references, frontier.table])
    columns = {"method": rows["method"], "dim": rows["dim"], "bytes": rows["bytes_per_document"]}
    columns |= {
        metric.label: rows["score"],
        "low": rows["low"],
        "high": rows["high"],
        "share of unreduced": rows["share"],
    }
    columns |= {"gap": rows["gap"], "gap low": rows["gap_low"], "gap high": rows["gap_high"]}
    columns |= {one.label: rows[one.name] for one in view.scorer.shown if one != metric and one.name in rows}
    columns |= {"model (kB)": rows["model_bytes"] / 1000, "query (ms)": 1000 * rows["query_seconds"]}
    caption = (
        f"{name(frontier, among)}: the references, and then every setting from the smallest up. Bytes are per "
        "document, and unquantised features count as 32-bit floats. Low and high give a pointwise 95% interval. Gap is "
        "the difference from the best setting that takes no more bytes, with its paired, pointwise 95% interval. The "
        "model is the vocabulary, the weights, the reducer and the quantiser. The query's time is for one vector "
        "through the weights and the reducer. Neither includes a pretrained encoder."
        f"{_SHARED if shared_fits_remark(view) else ''} {frontier.method}"
    )
    table = pd.DataFrame(columns).dropna(axis=1, how="all")
    return Table(f"sizes_{number}", caption, table, _FORMATS, _ROWS_IN_PAGE)
