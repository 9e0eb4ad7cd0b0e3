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
from replication.papers.karami.evidence import FUZZY, SVD, paper_rows
from replication.report.document import Block, Figure, Section, signed
from replication.report.plots import draw_dots
from replication.report.styles import REFERENCE, styles

TOPIC = "dataset.positive"
_PAPERS_TASKS = {"reuters": "grain", "ohsumed": VIRUS_DISEASES}
_FEWEST = 5
_SCALES = {"accuracy": 100, "f1": 1}
_LABELS = {"accuracy": "accuracy, in points", "f1": "F1"}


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
        f"FC less SVD on each task, at k = {dims}, averaged over "
        f"{names.enumerated(rows['model'][many].unique().tolist())}. Tasks are ordered by their share of positives, "
        f"and the paper's are bold. Bars are pointwise at 95%. {methods}"
    )
    blocks: list[Block] = [
        Figure("topics", caption, data, _draw),
        "A corpus's tasks share their documents and reductions, and some overlap, such as wheat and corn within grain. "
        "So the counts describe these corpora, and are not independent trials. Holm's correction runs over one metric "
        "on one corpus. With dataset.draw=whole, Virus Diseases stands against all other abstracts, not the paper's "
        "5,000.",
    ]
    findings = [_tally(corpus, own) for corpus, own in by(data, "corpus")]
    findings += [
        _place(task, data[data["corpus"] == corpus]) for corpus, task, _ in by(data[data["in_paper"]], "corpus", "task")
    ]
    findings += _beside_a_constant_answer(data)
    title = f"Fuzzy memberships against SVD on {data.groupby(['corpus', 'task']).ngroups} tasks"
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
    for name, scale in _SCALES.items():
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
                yield task | {"metric": _LABELS[name], "method": method} | estimate | {"intervals": pairing.method}


def _tally(corpus: str, data: pd.DataFrame) -> str:
    parts = []
    for name, label in _LABELS.items():
        own = data[data["metric"] == label]
        clear = own["difference"][own["p"] < ALPHA]
        parts.append(
            f"in {METRICS[name].label} FC is clearly ahead in {(clear > 0).sum()} and behind in {(clear < 0).sum()}"
        )
    return f"{corpus}: of {len(own)} comparisons with SVD on {own['task'].nunique()} tasks, {', and '.join(parts)}."


def _beside_a_constant_answer(data: pd.DataFrame) -> list[str]:
    """On a rare class, a reducer can lead in accuracy by saying no throughout."""
    leading = data[(data["metric"] == _LABELS["accuracy"]) & (data["p"] < ALPHA) & (data["difference"] > 0)]
    if not len(margins := leading["above the majority rate"].dropna()):
        return []
    return [
        f"In {(margins <= 0).sum()} of FC's {len(margins)} clear leads in accuracy it is no more accurate than always "
        f"answering no, and in none is it more than {max(ceil(100 * margins.max()), 0) / 100:.2f} points above that."
    ]


def _place(task: str, data: pd.DataFrame) -> str:
    leads = data[data["metric"] == _LABELS["accuracy"]].groupby("task")["difference"].mean()
    return (
        f"The paper's task {task} ranks {(leads > leads[task]).sum() + 1} of {len(leads)} by how kind it is to FC: the "
        f"FCs' accuracy less SVD's is {signed(leads[task])} points there, and {signed(leads.median())} at the median."
    )


def _draw(canvas: Any, data: pd.DataFrame) -> None:
    look, sizes = styles(FUZZY), data.groupby("corpus", sort=False)["task"].nunique()
    grid = canvas.subplots(len(sizes), len(_LABELS), squeeze=False, height_ratios=sizes + 1)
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
