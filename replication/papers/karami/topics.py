"""Are the paper's two tasks special? FC against SVD on other topics of the same corpora."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.averages import fully_averaged
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import ALPHA, holm
from replication.analysis.scoring.metrics import METRICS
from replication.corpora.ohsumed import CATEGORIES, VIRUS_DISEASES
from replication.papers.karami.evidence import FUZZY, LABELS, SCALES, SVD, paper_rows
from replication.report.document import Block, Figure, Section
from replication.report.plots import draw_dots
from replication.report.styles import REFERENCE, styles
from replication.report.wording import signed
from replication.wording import counted

TOPIC = "dataset.positive"
_PAPERS_TASKS = {"reuters": "grain", "ohsumed": VIRUS_DISEASES}
_FEWEST = 5


def section(view: View) -> Section | None:
    rows = paper_rows(view.rows)
    if TOPIC not in rows:
        return None
    rows = rows[rows["dataset"].isin(_PAPERS_TASKS)]
    many = rows.groupby("dataset")[TOPIC].transform("nunique") >= _FEWEST
    found = [lead for _, own in by(rows[many], "condition") for lead in _leads(view, fully_averaged(own))]
    if not found:
        return None
    data = pd.DataFrame(found)
    methods = " ".join(data.pop("intervals").unique())
    data["p"] = data.groupby(["corpus", "metric"])["p"].transform(lambda p: holm(p.fillna(1).tolist()))
    data = data.sort_values(["corpus", "positives (%)"], ascending=False, kind="stable")
    dims = names.enumerated([str(dim) for dim in sorted(rows["dim"][many].unique())])
    caption = (
        f"FC minus SVD on each task, at k = {dims}, averaged over "
        f"{names.enumerated(rows['model'][many].unique().tolist())}. "
        "A task is to tell one topic from all the others. Tasks are ordered by their share of positive documents, "
        f"and the paper's own are in bold. Bars are pointwise 95% intervals. {methods}"
    )
    blocks: list[Block] = [
        Figure("topics", caption, data, _draw),
        "The tasks on one corpus share their documents and reductions, and some overlap: wheat and corn, for "
        "example, are part of grain. So the counts above describe these corpora, and the tasks are not independent "
        "trials. Holm's correction is applied to the comparisons of one metric on one corpus. The key "
        "dataset.draw=whole uses all other Ohsumed abstracts as negatives, instead of a random sample of 5,000 as in "
        "the paper.",
    ]
    findings = [_tally(corpus, own) for corpus, own in by(data, "corpus")]
    findings += _beside_a_constant_answer(data)
    places = [
        _place(task, data[data["corpus"] == corpus]) for corpus, task, _ in by(data[data["in_paper"]], "corpus", "task")
    ]
    blocks += places
    title = f"Fuzzy clustering (FC) against SVD on {data.groupby(['corpus', 'task']).ngroups} classification tasks"
    return Section("Other topics", blocks, findings, title)


def _leads(view: View, rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Of one task, over the dims and seeds that an FC shares with SVD."""
    if rows.empty:
        return
    first, points = rows.iloc[0], pd.MultiIndex.from_frame(rows[["dim", "seed"]])
    topic, cell = first[TOPIC] or _PAPERS_TASKS[first["dataset"]], rows[rows["cell"] == first["cell"]]
    share = 100 * (cell["tp"] + cell["fn"]).sum() / cell["n_test"].sum() if "tp" in cell else float("nan")
    task = {
        "corpus": ", ".join(filter(None, [names.shown("dataset", first["dataset"]), first["preprocessing"].label])),
        "task": f"{topic} {CATEGORIES[topic]}" if topic in CATEGORIES else topic,
        "positives (%)": share,
        "in_paper": topic == _PAPERS_TASKS[first["dataset"]],
    }
    for name, scale in SCALES.items():
        pairing = view.pairing(rows, METRICS[name])
        for method in FUZZY:
            shared = points.isin(points[rows["method"] == method]) & points.isin(points[rows["method"] == SVD])
            pair = [rows["cell"][shared & (rows["method"] == one)].unique().tolist() for one in (method, SVD)]
            if shared.any() and (compared := pairing.difference(*pair)):
                means, lead = compared
                estimate = {
                    "difference": scale * lead.mean,
                    "low": scale * lead.low,
                    "high": scale * lead.high,
                    "p": lead.p,
                }
                if name == "accuracy":
                    estimate["above the majority rate"] = scale * (means[0] - rows["majority_rate"].mean())
                yield task | {"metric": LABELS[name], "method": method} | estimate | {"intervals": pairing.method}


def _tally(corpus: str, data: pd.DataFrame) -> str:
    counts = {}
    for name, label in LABELS.items():
        own = data[data["metric"] == label]
        clear = own["difference"][own["p"] < ALPHA]
        counts[name] = f"{(clear > 0).sum()} and loses {(clear < 0).sum()} in {METRICS[name].label}"
    return (
        f"Of {counted(len(own), 'comparison')} with SVD on {counted(own['task'].nunique(), 'task')} of {corpus}, FC "
        f"significantly wins {', and wins '.join(counts.values())}."
    )


def _beside_a_constant_answer(data: pd.DataFrame) -> list[str]:
    """On a rare class, a reducer can lead in accuracy by never predicting that class."""
    leading = data[(data["metric"] == LABELS["accuracy"]) & (data["p"] < ALPHA) & (data["difference"] > 0)]
    if not len(margins := leading["above the majority rate"].dropna()):
        return []
    return [
        f"In its {counted(len(margins), 'significant lead')} in accuracy, FC is at most "
        f"{max(ceil(100 * margins.max()), 0) / 100:.2f} points better than always predicting the negative class."
    ]


def _place(task: str, data: pd.DataFrame) -> str:
    leads = data[data["metric"] == LABELS["accuracy"]].groupby("task")["difference"].mean()
    return (
        f"Ordered from most to least favourable to FC, the paper's task ({task}) ranks "
        f"{(leads > leads[task]).sum() + 1} of {len(leads)}. FC's accuracy minus SVD's is {signed(leads[task])} "
        f"percentage points on that task, and {signed(leads.median())} on the median task."
    )


def _draw(canvas: Any, data: pd.DataFrame) -> None:
    look, sizes = styles(FUZZY), data.groupby("corpus", sort=False)["task"].nunique()
    grid = canvas.subplots(len(sizes), len(LABELS), squeeze=False, height_ratios=sizes + 1)
    canvas.set_figheight(0.2 * sizes.sum() + 0.8 * len(sizes) + 0.3)
    for across, (corpus, own) in zip(grid, by(data, "corpus"), strict=True):
        for axes, (metric, rows) in zip(across, by(own, "metric"), strict=True):
            draw_dots(axes, rows, "task", "difference", look)
            axes.axvline(0, **REFERENCE)
            axes.set_title(corpus, loc="left")
            axes.set_xlabel(f"FC − SVD: {metric}")
        for label in across[0].get_yticklabels():
            label.set_fontweight("bold" if label.get_text() in set(own["task"][own["in_paper"]]) else "normal")
        across[1].set_yticklabels([])
    lines = [line for line in grid[0, 0].lines if line.get_gid()]
    canvas.legend(lines, [line.get_gid() for line in lines], loc="outside lower center", ncols=len(lines))
