"""The paper's main claim on many draws of Ohsumed's other abstracts, with the draw as the unit."""

from math import ceil
from typing import Any

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import ALPHA, Scores, holm
from replication.papers.karami.claims import FUZZY_AGAINST_LINEAR, HOLDS, more_accurate
from replication.papers.karami.evidence import FUZZY, METHODS, SVD, Evidence, paper_rows
from replication.report.document import P_VALUE, Block, Figure, Section, Table, percent, signed
from replication.report.plots import panels, whole_numbers
from replication.report.styles import REFERENCE, styles

DRAW = "dataset.draw_seed"
_FEWEST = 5
_SCALES = {"accuracy": 100, "f1": 1}
_LABELS = {"accuracy": "accuracy, in points", "f1": "F1"}


def section(view: View) -> Section | None:
    draws = _draws(view)
    if len(draws) < _FEWEST:
        return None
    rows = pd.concat(draws.values())
    means = rows.groupby(["draw", "method"])[list(_SCALES)].mean().unstack()
    n, dims = len(draws), names.enumerated([str(dim) for dim in sorted(rows["dim"].unique())])
    comparisons = pd.concat([_comparisons(means[metric] * scale, metric) for metric, scale in _SCALES.items()])
    held = sum(more_accurate(evidence).descriptive == HOLDS for own in draws.values() if (evidence := Evidence.of(own)))
    overall = [(method, 100 * means["accuracy", method].mean(), means["f1", method].mean()) for method in METHODS]
    by_dim = _by_dim(rows)
    blocks: list[Block] = [
        Table(
            "draws",
            f"FC less SVD or PCA, averaged over the three classifiers, the folds and k = {dims}, and then over the {n} "
            "draws. Student's t with the draw as the unit; the 95% intervals hold at once for a metric's four "
            "comparisons (Bonferroni), over which Holm's correction also runs.",
            comparisons,
            {"p (Holm)": P_VALUE},
        ),
        Figure("draws", "Each FC less SVD, in each draw. Lines are the means.", _leads(means), _draw),
        Table(
            "draw_means",
            "The means over the draws. Always giving the commonest answer scores "
            f"{percent(rows['majority_rate'].mean())}.",
            pd.DataFrame(overall, columns=["reducer", "accuracy (%)", "F1"]),
            {"accuracy (%)": ".2f"},
        ),
        by_dim,
        "Every draw has the same positive abstracts, and the others come from one pool. So the intervals cover the "
        "luck of the draw, and of the folds and starts if each draw has its own seed. They do not cover how the "
        "result would change with other positive abstracts, and more draws would narrow them without saying more "
        "about that.",
    ]
    findings = [
        f"The paper's main claim, that both FCs are more accurate than SVD and PCA, holds in {held} of {n} draws.",
        *_verdict(comparisons, dims, _at_single_dims(by_dim.data)),
        f"The {_positives(rows)}positive abstracts are the same in every draw, so this is a verdict on those alone.",
    ]
    return Section("Many draws of Ohsumed", blocks, findings, f"Karami's main claim on {n} draws of Ohsumed")


def _draws(view: View) -> dict[int, pd.DataFrame]:
    """The paper's rows by draw, from the largest set of conditions that differ in nothing but the draw."""
    rows = view.rows
    if DRAW not in rows:
        return {}
    others = [key for key in rows if key.startswith(("dataset.", "protocol")) and key not in (DRAW, "dataset.digest")]
    families: dict[tuple[Any, ...], dict[int, pd.DataFrame]] = {}
    for _, own in by(rows[rows["dataset"] == "ohsumed"], "condition"):
        if evidence := Evidence.of(own):
            first, dims, seeds = own.iloc[0], evidence.score.index, evidence.accuracy.index.unique("seed")
            own = paper_rows(own[own["dim"].isin(dims) & own["seed"].isin(seeds)])
            draw = int(float(first[DRAW] or 0))
            families.setdefault((*first[["preprocessing", *others]], *dims), {})[draw] = own.assign(draw=draw)
    return max(families.values(), key=len, default={})


def _comparisons(means: pd.DataFrame, metric: str) -> pd.DataFrame:
    scores, rows = Scores.of_samples(means[list(METHODS)].to_numpy()), []
    for fuzzy, linear in FUZZY_AGAINST_LINEAR:
        critical = scores.bonferroni(len(FUZZY_AGAINST_LINEAR))
        lead = scores.estimate(METHODS.index(fuzzy), METHODS.index(linear), critical)
        ahead = int((means[fuzzy] > means[linear]).sum())
        rows.append((_LABELS[metric], f"{fuzzy} − {linear}", lead.mean, lead.low, lead.high, lead.p, ahead))
    table = pd.DataFrame(rows, columns=["metric", "comparison", "difference", "low", "high", "p (Holm)", "draws ahead"])
    return table.assign(**{"p (Holm)": holm(table["p (Holm)"].tolist())})


def _verdict(comparisons: pd.DataFrame, dims: str, at_single_dims: str) -> list[str]:
    accuracy, f1 = (comparisons[comparisons["metric"] == label] for label in _LABELS.values())
    clear = accuracy["difference"][accuracy["p (Holm)"] < ALPHA]
    if (clear < 0).any():
        outcome = "fails, and the test is against it"
    elif len(clear) == len(accuracy):
        outcome = "holds, and the test supports it"
    else:
        outcome = (
            f"{'holds' if (accuracy['difference'] > 0).all() else 'fails'} in the means, and the test is inconclusive"
        )

    def leads(table: pd.DataFrame, digits: int) -> str:
        return " and ".join(
            f"{row.comparison} is {signed(row.difference, digits)} ({signed(row.low, digits)} to "
            f"{signed(row.high, digits)})"
            for row in table[[linear == SVD for _, linear in FUZZY_AGAINST_LINEAR]].itertuples()
        )

    most = accuracy["high"].max()
    ruled_out = f"a lead of more than {ceil(100 * most) / 100:.2f} points" if most > 0 else "any lead in accuracy"
    return [
        f"Over the draws and k = {dims} it {outcome}: in points of accuracy, {leads(accuracy, 2)}.",
        f"In that mean, {ruled_out} is ruled out at 95%, for either FC over either of SVD and PCA{at_single_dims}.",
        f"In F1, {leads(f1, 3)}.",
    ]


def _at_single_dims(table: pd.DataFrame) -> str:
    """Where the dims disagree, the verdict on their mean depends on which were run."""
    bounds = table.groupby("dim").agg({"low": "min", "high": "max"})
    ahead, behind = ([str(dim) for dim in bounds.index[clear]] for clear in (bounds["low"] > 0, bounds["high"] < 0))
    if not (ahead and behind):
        return ""
    return (
        f"; but the mean depends on the dims, since both FCs are clearly behind SVD at k = {names.enumerated(behind)} "
        f"and clearly ahead at k = {names.enumerated(ahead)}"
    )


def _positives(rows: pd.DataFrame) -> str:
    if "tp" not in rows:
        return ""
    cell = rows[rows["cell"] == rows["cell"].iloc[0]]
    return f"{(cell['tp'] + cell['fn']).sum():,.0f} "


def _by_dim(rows: pd.DataFrame) -> Table:
    found = []
    for dim, own in by(rows.sort_values("dim"), "dim"):
        means = 100 * own.pivot_table("accuracy", "draw", "method")
        for method in FUZZY:
            lead = Scores.of_samples(means[[method, SVD]].to_numpy()).estimate(0, less=1)
            found.append((dim, f"{method} − {SVD}", lead.mean, lead.low, lead.high))
    caption = "Accuracy at each dim, in points, with pointwise 95% intervals over the draws."
    return Table(
        "draws_by_dim", caption, pd.DataFrame(found, columns=["dim", "comparison", "difference", "low", "high"])
    )


def _leads(means: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (_LABELS[metric], method, draw, scale * lead)
        for metric, scale in _SCALES.items()
        for method in FUZZY
        for draw, lead in (means[metric, method] - means[metric, SVD]).items()
    ]
    return pd.DataFrame(rows, columns=["metric", "method", "draw", "difference"])


def _draw(canvas: Any, data: pd.DataFrame) -> None:
    look = styles(FUZZY)
    for axes, rows in panels(canvas, data, ("metric",), 2, 2.6):
        axes.axhline(0, **REFERENCE)
        for method, dots in by(rows, "method"):
            axes.plot(dots["draw"], dots["difference"], **(look[method] | {"linestyle": ""}))
            axes.axhline(dots["difference"].mean(), **(look[method] | {"marker": "", "gid": None}), linewidth=0.8)
        axes.set(xlabel="Draw", ylabel="FC − SVD")
        whole_numbers(axes.xaxis)
