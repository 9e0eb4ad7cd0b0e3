"""The report on the fuzzy neighbour embedding, from its folder's tables."""

from math import nan
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.design_data import DEVELOPMENT
from benchmarks.neighbours.gather import DIMS, OURS, SVD
from replication.analysis import names
from replication.analysis.compare.view import by
from replication.analysis.inference.across_corpora import mean_intervals
from replication.analysis.inference.statistics import Estimate
from replication.analysis.scoring.metrics import METRICS
from replication.report.document import Code, Figure, Page, Section, Table
from replication.report.plots import panels
from replication.report.styles import REFERENCE, styles
from replication.report.wording import with_interval

GOAL, CORPORA_TO_WIN, STRETCH_DIM = 0.03, 7, 25
ABLATIONS = {
    OURS: "the full method",
    "equal_weights": "equal memberships instead of graded ones",
    "no_blend": "no blending with the neighbours' coordinates",
    "undiscounted_anchors": "no lower weight for documents that are neighbours of many",
    "unscaled_terms": "no scaling of terms",
    "svd_axes": "SVD's axes, with the same blending",
    "scaled_svd": "SVD of the scaled terms, without neighbours",
    "unit_svd": "SVD with features scaled to unit length",
}
_SETS = ("confirmation", "development")
_INTERVALS = "The pointwise 95% intervals come from resampling the corpora."


def page(folder: Path) -> Page:
    scores, leads, paper = (pd.read_csv(folder / f"{name}.csv") for name in ("scores", "leads", "paper"))
    for table in (scores, leads):
        table["corpora"] = table["dataset"].isin(DEVELOPMENT).map({False: _SETS[0], True: _SETS[1]})
    counts, embeddings = (scores[scores["tokens"] == tokens] for tokens in ("words", "minilm"))
    on_grid = counts[counts["dim"].isin(DIMS)]
    sections = [
        _against_svd(on_grid, leads),
        _with_fewer_dims(counts),
        _on_embeddings(embeddings),
        _ablations(on_grid),
        _on_the_papers_grid(paper),
        Section(
            "Provenance",
            [
                "The scores come from the benchmark and from two further studies, which this command runs:",
                Code(["make neighbours"]),
            ],
        ),
    ]
    return Page.of(sections, "Does the fuzzy neighbours reducer beat SVD?")


def _gaps(rows: pd.DataFrame, reducer: str, baseline: str) -> pd.Series:
    """For each corpus, in the mean over all else."""
    means = rows.pivot_table("macro_f1", "dataset", "reducer")
    return means[reducer] - means[baseline]


def _lead(gaps: pd.Series) -> Estimate:
    low, high = mean_intervals(gaps.to_numpy()[None])[:, 0]
    return Estimate(gaps.mean(), low, high, p=nan)


def _summed_up(gaps: pd.Series) -> dict[str, Any]:
    lead, ahead = _lead(gaps), f"{(gaps > 0).sum()} of {len(gaps)}"
    return {"lead": lead.mean, "low": lead.low, "high": lead.high, "corpora ahead": ahead}


def _spelt(gaps: pd.Series) -> str:
    return with_interval(_lead(gaps))


def _by_set(rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return [(name, rows[rows["corpora"] == name]) for name in _SETS]


def _against_svd(rows: pd.DataFrame, leads: pd.DataFrame) -> Section:
    summary, answers, parts, is_met = [], [], [], True
    for name, own in _by_set(rows):
        for model, cells in by(own, "model"):
            gaps = _gaps(cells, OURS, SVD)
            summary.append({"corpora": name, "classifier": model} | _summed_up(gaps))
            if name == _SETS[0]:
                lead = _lead(gaps)
                answers.append(
                    f"{'yes' if lead.low > 0 else 'not significantly' if lead.mean > 0 else 'no'} with {model}"
                )
                parts.append(
                    f"With {model} the difference is {with_interval(lead, explained=not parts)}, and fuzzy neighbours "
                    f"is ahead on {(gaps > 0).sum()} corpora."
                )
                is_met &= gaps.mean() >= GOAL and (gaps > 0).sum() >= CORPORA_TO_WIN
    n = rows["dataset"][rows["corpora"] == _SETS[0]].nunique()
    answer = (", and " if len({text.split()[0] for text in answers}) == 1 else ", but ").join(answers)
    findings = [
        f"{answer[0].upper()}{answer[1:]}, in macro-F1 on the {n} corpora that played no part in its design.",
        *parts,
        f"The goal was a lead of {GOAL} and wins on {CORPORA_TO_WIN} corpora with each classifier. It was "
        f"{'met' if is_met else 'missed'}.",
    ]
    blocks = [
        "The corpora form two sets. The method's defaults were chosen on the validation splits of the development "
        "corpora. They were then frozen, before the method first ran on the confirmation corpora. All scores here "
        "are on the test sets, under the benchmark's protocol.",
        Table(
            "against_svd",
            f"The lead over SVD in macro-F1, averaged over 10, 50 and 100 dims. {_INTERVALS}",
            pd.DataFrame(summary),
        ),
        Figure(
            "leads",
            "The lead on each corpus. Bars are pointwise 95% intervals, from a paired bootstrap over the test set.",
            leads.sort_values("corpora", kind="stable"),
            _draw,
        ),
    ]
    return Section(
        "Against SVD", blocks, findings, commands=["fuzzylash run -m reducer=fuzzy_neighbours,svd dim=10,50"]
    )


def _with_fewer_dims(rows: pd.DataFrame) -> Section:
    found, findings = [], []
    for name, own in _by_set(rows):
        for ours, theirs in (*zip(DIMS, DIMS, strict=True), (STRETCH_DIM, max(DIMS))):
            gaps = _gaps(own[own["dim"] == own["reducer"].map({OURS: ours, SVD: theirs})], OURS, SVD)
            found.append({"corpora": name, "our dims": ours, "SVD's dims": theirs} | _summed_up(gaps))
            if name == _SETS[0] and ours != theirs:
                findings.append(
                    f"With only {ours} dimensions against SVD's {theirs}, the difference in macro-F1 is {_spelt(gaps)}."
                )
    caption = f"The lead over SVD in macro-F1, averaged over both classifiers. {_INTERVALS}"
    return Section("By dimension", [Table("by_dim", caption, pd.DataFrame(found))], findings)


def _on_embeddings(rows: pd.DataFrame) -> Section:
    found = [
        {"corpora": name, "dim": dim} | _summed_up(_gaps(cells, OURS, "pca"))
        for name, own in _by_set(rows)
        for dim, cells in by(own.sort_values("dim"), "dim")
    ]
    gaps = _gaps(rows[rows["corpora"] == _SETS[0]], OURS, "pca")
    finding = f"On MiniLM's sentence embeddings, its macro-F1 differs from PCA's by {_spelt(gaps)}."
    caption = f"The lead over PCA in macro-F1, averaged over both classifiers. {_INTERVALS}"
    return Section("On sentence embeddings", [Table("embeddings", caption, pd.DataFrame(found))], [finding])


def _ablations(rows: pd.DataFrame) -> Section:
    blocks: list[Any] = []
    for name, own in _by_set(rows):
        found = [
            (variant, _spelt(_gaps(own, reducer, SVD)), _spelt(_gaps(own, reducer, OURS)) if reducer != OURS else "")
            for reducer, variant in ABLATIONS.items()
        ]
        table = pd.DataFrame(found, columns=["variant", "minus SVD", "minus the full method"])
        caption = (
            f"The {name} corpora: differences in macro-F1, averaged over the three dims and both classifiers. "
            f"{_INTERVALS}"
        )
        blocks.append(Table(f"ablations_{name}", caption, table))
    held_back = rows[rows["corpora"] == _SETS[0]]
    behind = sum(_lead(_gaps(held_back, reducer, OURS)).high < 0 for reducer in ABLATIONS)
    finding = (
        f"The full method is significantly better than {behind} of {len(ABLATIONS) - 1} simpler variants. Averaged "
        f"over both classifiers, its lead over SVD is {_spelt(_gaps(held_back, OURS, SVD))}. With equal instead of "
        f"graded memberships, the lead is {_spelt(_gaps(held_back, 'equal_weights', SVD))}. SVD of the scaled terms, "
        f"without any neighbours, leads by {_spelt(_gaps(held_back, 'scaled_svd', SVD))}."
    )
    return Section("Ablations: leaving out each step", blocks, [finding])


def _on_the_papers_grid(table: pd.DataFrame) -> Section:
    table = table.assign(dataset=[names.shown("dataset", name) for name in table["dataset"]])
    leads = [
        f"{with_interval(Estimate(row.lead, row.low, row.high, p=nan))} on {row.dataset}"
        for row in table[table["metric"] == "f1"].itertuples()
    ]
    caption = (
        "The setup is that of Karami's paper: term counts, 10 to 100 dims and three classifiers, here with seed 0. "
        "The pointwise 95% intervals come from a paired bootstrap over documents, widened to allow for variation in "
        "training. Ohsumed and R8, which is a part of Reuters, are development corpora."
    )
    table = table.assign(metric=[METRICS[name].label for name in table["metric"]])
    blocks = [Table("paper", caption, table, dict.fromkeys(table, ".4f"))]
    return Section("In the paper's setup", blocks, [f"Here the lead over SVD in F1 is {names.enumerated(leads)}."])


def _draw(canvas: Any, data: pd.DataFrame) -> None:
    look = styles(data["model"])
    for axes, rows in panels(canvas, data, ("corpora",), 2, 2.9, sharex=True):
        order = rows.groupby("dataset")["lead"].mean().sort_values().index.tolist()
        axes.axvline(0, **REFERENCE)
        for shift, (model, dots) in zip((0.15, -0.15), by(rows, "model"), strict=True):
            y = dots["dataset"].map(order.index) + shift
            axes.plot(dots["lead"], y, **(look[model] | {"linestyle": ""}))
            axes.hlines(y, dots["low"], dots["high"], look[model]["color"], linewidth=0.7)
        axes.set_yticks(range(len(order)), [names.shown("dataset", name) for name in order])
        axes.set_xlabel("Fuzzy neighbours − SVD, in macro-F1")
