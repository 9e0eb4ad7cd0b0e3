"""The paper's main claim on many random samples of Ohsumed's negative abstracts. Configs call a sample a draw."""

from math import ceil
from pathlib import Path
from typing import Any

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import ALPHA, Estimate, Scores, holm
from replication.papers.karami.claims import FUZZY_AGAINST_LINEAR, HOLDS, MAIN_CLAIM, inference, more_accurate
from replication.papers.karami.evidence import FUZZY, LABELS, METHODS, SCALES, SVD, Evidence, paper_rows
from replication.report.document import P_VALUE, Block, Figure, Section, Table
from replication.report.plots import panels, whole_numbers
from replication.report.styles import REFERENCE, styles
from replication.report.wording import percent, with_interval

DRAW = "dataset.draw_seed"
_FEWEST = 5
_VERDICT = "draws_verdict"


def section(view: View) -> Section | None:
    draws = _draws(view)
    if len(draws) < _FEWEST:
        return None
    rows = pd.concat(draws.values())
    means = rows.groupby(["draw", "method"])[list(SCALES)].mean().unstack()
    n, dims = len(draws), names.enumerated([str(dim) for dim in sorted(rows["dim"].unique())])
    comparisons = pd.concat([_comparisons(means[metric] * scale, metric) for metric, scale in SCALES.items()])
    held = sum(more_accurate(evidence).descriptive == HOLDS for own in draws.values() if (evidence := Evidence.of(own)))
    overall = [(method, 100 * means["accuracy", method].mean(), means["f1", method].mean()) for method in METHODS]
    by_dim = _by_dim(rows)
    blocks: list[Block] = [
        Table(
            "draws",
            f"FC minus SVD or PCA, averaged over the three classifiers, the folds and k = {dims}, and then over the "
            f"{n} samples. The tests are t-tests with one value per sample. For each metric, the four 95% intervals "
            "are simultaneous (Bonferroni) and the four p-values have Holm's correction.",
            comparisons,
            {"p (Holm)": P_VALUE},
        ),
        Figure("draws", "Each FC variant minus SVD, in each sample. The lines are the means.", _leads(means), _draw),
        Table(
            "draw_means",
            f"The mean scores over all samples. The majority rate is {percent(rows['majority_rate'].mean())}.",
            pd.DataFrame(overall, columns=["reducer", "accuracy (%)", "F1"]),
            {"accuracy (%)": ".2f"},
        ),
        Table(_VERDICT, "The samples in which the claim holds.", pd.DataFrame({"holds": [held], "samples": [n]})),
        by_dim,
        "Every sample has the same positive abstracts (Virus Diseases), and takes its negative abstracts at random "
        "from one pool. The key dataset.draw_seed chooses the sample. So the intervals cover the variation from "
        "sampling the negatives. If each sample has its own seed, they also cover the folds and FC's random starts. "
        "They do not cover how the result would change with other positive abstracts. More samples would narrow the "
        "intervals, but would say nothing more about that.",
    ]
    findings = [
        MAIN_CLAIM,
        f"It holds in {held} of {n} random samples of Ohsumed.",
        *_verdict(comparisons, dims, _at_single_dims(by_dim.data)),
        f"Every sample has the same {_positives(rows)}positive abstracts, so this verdict applies only to those.",
    ]
    title = f"Karami's main claim on {n} random samples of Ohsumed"
    return Section("Many samples of Ohsumed", blocks, findings, title)


def stored_verdict() -> tuple[int, int]:
    """In how many samples the claim holds, and of how many. `make draws` copies that table from its report."""
    held, samples = pd.read_csv(Path(__file__).with_name(f"{_VERDICT}.csv")).iloc[0]
    return held, samples


def _draws(view: View) -> dict[int, pd.DataFrame]:
    """The paper's rows by sample, from the largest set of conditions that differ only in the sample."""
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
        rows.append((LABELS[metric], f"{fuzzy} − {linear}", lead.mean, lead.low, lead.high, lead.p, ahead))
    table = pd.DataFrame(
        rows, columns=["metric", "comparison", "difference", "low", "high", "p (Holm)", "samples with FC ahead"]
    )
    return table.assign(**{"p (Holm)": holm(table["p (Holm)"].tolist())})


def _verdict(comparisons: pd.DataFrame, dims: str, at_single_dims: str) -> list[str]:
    accuracy, f1 = (comparisons[comparisons["metric"] == label] for label in LABELS.values())
    in_means = "holds" if (accuracy["difference"] > 0).all() else "fails"
    n_worse = ((accuracy["p (Holm)"] < ALPHA) & (accuracy["difference"] < 0)).sum()
    outcome = {
        "against": f"fails: FC is significantly worse in {n_worse} of {len(accuracy)} comparisons with SVD and PCA",
        "for": "holds, and FC is significantly more accurate",
        "inconclusive": f"{in_means}, but the test is inconclusive",
    }[inference(accuracy["difference"], accuracy["p (Holm)"])]

    def leads(table: pd.DataFrame, digits: int) -> str:
        against_svd = table[[linear == SVD for _, linear in FUZZY_AGAINST_LINEAR]]
        estimates = [Estimate(*row) for row in against_svd[["difference", "low", "high", "p (Holm)"]].to_numpy()]
        return " and ".join(
            f"{with_interval(lead, digits, explained=method == FUZZY[0])} for {method}"
            for method, lead in zip(FUZZY, estimates, strict=True)
        )

    most = accuracy["high"].max()
    ruled_out = f"an FC lead of more than {ceil(100 * most) / 100:.2f} points" if most > 0 else "any lead for FC"
    return [
        f"Averaged over the samples and over {dims} dimensions, the claim {outcome}.",
        f"In percentage points of accuracy, the difference from SVD is {leads(accuracy, 2)}.",
        f"For this average, the 95% intervals rule out {ruled_out} over SVD or PCA.{at_single_dims}",
        f"In F1, the difference from SVD is {leads(f1, 3)}.",
    ]


def _at_single_dims(table: pd.DataFrame) -> str:
    """Where the dims disagree, the verdict on their mean depends on which were run."""
    bounds = table.groupby("dim").agg({"low": "min", "high": "max"})
    ahead, behind = ([str(dim) for dim in bounds.index[clear]] for clear in (bounds["low"] > 0, bounds["high"] < 0))
    if not (ahead and behind):
        return ""
    return (
        " But the average depends on which dimensions are included. Both FC variants are significantly worse than SVD "
        f"at {names.enumerated(behind)} dimensions, and significantly better at {names.enumerated(ahead)}."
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
    caption = "The difference in accuracy at each dim, in points, with pointwise 95% intervals over the samples."
    return Table(
        "draws_by_dim", caption, pd.DataFrame(found, columns=["dim", "comparison", "difference", "low", "high"])
    )


def _leads(means: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (LABELS[metric], method, draw, scale * lead)
        for metric, scale in SCALES.items()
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
        axes.set(xlabel="Random sample", ylabel="FC − SVD")
        whole_numbers(axes.xaxis)
