"""The verdict on the paper, for each condition that has its four reducers under its three classifiers."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from replication.analysis import names
from replication.analysis.compare.view import View, by
from replication.analysis.tables.keys import Key
from replication.papers.karami.claims import CLAIMS, EMPTY, FAILS, FUZZY_AGAINST_LINEAR, HOLDS, Verdict
from replication.papers.karami.evidence import (
    FUZZY,
    LINEAR,
    METHODS,
    PCA,
    SVD,
    Evidence,
    paper_rows,
    with_paper_reducers,
)
from replication.report.document import Block, Section, Table, percent


def section(view: View) -> Section | None:
    judged = {}
    for condition, rows in by(view.rows, "condition"):
        if evidence := Evidence.of(rows):
            cells = with_paper_reducers(view.cells[view.cells["condition"] == condition])
            costs = view.tables.costs.merge(cells[["cell", "method"]], on="cell")
            judged[condition] = replace(evidence, cells=cells, costs=costs)
    if not judged:
        return None
    verdicts = {condition: [claim.judge(evidence) for claim in CLAIMS] for condition, evidence in judged.items()}
    overview = pd.DataFrame([(c.text, c.section, c.rule) for c in CLAIMS], columns=["claim", "section", "holds when"])
    details = [
        (c.text, condition, _spelt(own[i]), own[i].evidence)
        for i, c in enumerate(CLAIMS)
        for condition, own in verdicts.items()
    ]
    blocks: list[Block] = [
        _means(judged),
        "Karami (arXiv:1712.05997) scores a reducer by A: its accuracy at k dimensions, averaged over three "
        "classifiers and the folds. The paper's plotted values were not available to us, so its claims are judged "
        "as worded. A descriptive verdict says whether a claim is so in the means. Where the claim is a difference, "
        "a test is for it if every comparison is significantly positive, "
        "and against it if one is significantly negative.",
        "Two rules were refined after the first results, to mark empty passes, which do not count as holding: that "
        "FC's advantage isn't significant, where FC is significantly worse; and that an index chooses k, where any k "
        "would pass for both FCs.",
        " ".join(_basis(condition, evidence) for condition, evidence in judged.items()),
        Table(
            "claims",
            "The nine claims.",
            overview.assign(**{str(c): list(map(_spelt, own)) for c, own in verdicts.items()}),
        ),
        Table("evidence", "The evidence.", pd.DataFrame(details, columns=["claim", "corpus", "verdict", "evidence"])),
        _comparisons(judged),
    ]
    findings = [_headline(condition, judged[condition], own[0]) for condition, own in verdicts.items()]
    if (view.cells["dataset"][view.cells["condition"].isin(judged)] == "ohsumed").any():
        findings.append(
            "Ohsumed's result depends on which 5,000 other abstracts are drawn, so the verdict on it is that of "
            "experiment=draws (reports/draws), which judges many draws."
        )
    tallies = names.enumerated([_tally(condition, own) for condition, own in verdicts.items()])
    findings.append(f"Of the tested claims, {tallies} hold in the means.")
    corpora = names.enumerated(view.cells["corpus"][view.cells["condition"].isin(judged)].unique().tolist(), 3)
    return Section("The paper's claims", blocks, findings, f"Does Karami's paper replicate on {corpora}?")


def _tally(condition: Key, verdicts: list[Verdict]) -> str:
    counts = Counter(verdict.descriptive for verdict in verdicts)
    text = f"{counts[HOLDS]} of {counts[HOLDS] + counts[FAILS] + counts[EMPTY]} on {condition}"
    passes = "one empty pass" if counts[EMPTY] == 1 else f"{counts[EMPTY]} empty passes"
    return f"{text} (not counting {passes})" if counts[EMPTY] else text


def _spelt(verdict: Verdict) -> str:
    return verdict.descriptive + (f" (test: {verdict.inferential})" if verdict.inferential else "")


def _basis(condition: Key, evidence: Evidence) -> str:
    seeds, dims = (evidence.accuracy.index.unique("seed"), names.enumerated(list(map(str, evidence.score.index))))
    return f"{condition} is judged on {len(evidence.accuracy)} held-out sets from {len(seeds)} seed(s), at k = {dims}."


def _headline(condition: Key, evidence: Evidence, verdict: Verdict) -> str:
    means = evidence.score.mean()
    lead = means[list(FUZZY)].max() - means[list(LINEAR)].max()
    test = {"for": "supports it", "against": "is against it", "inconclusive": "is inconclusive"}[verdict.inferential]
    return (
        f"{condition}: the paper's main claim, that fuzzy memberships beat SVD and PCA, {verdict.descriptive} in the "
        f"means, and the test {test} (the better FC is {100 * abs(lead):.2f} points of accuracy "
        f"{'ahead of' if lead > 0 else 'behind'} the better of those)."
    )


def _means(judged: dict[Key, Evidence]) -> Table:
    rows = []
    for condition, evidence in judged.items():
        cells, seeds = paper_rows(evidence.cells), evidence.accuracy.index.unique("seed")
        cells = cells[cells["dim"].isin(evidence.score.index) & cells["seed"].isin(seeds)]
        accuracy, f1 = evidence.score.mean(), cells.groupby("method")["f1"].mean()
        scores = [f"{percent(accuracy[method])} ({f1[method]:.2f})" for method in METHODS]
        rows.append(
            (condition, *scores, percent(evidence.majority_rate) if np.isfinite(evidence.majority_rate) else "")
        )
    caption = "Accuracy (and F1), averaged over classifiers, dims and folds, beside always giving the commonest answer."
    return Table("means", caption, pd.DataFrame(rows, columns=["corpus", *METHODS, "majority rate"]))


def _comparisons(judged: dict[Key, Evidence]) -> Table:
    rows = [
        (condition, pair, 100 * row["mean"], 100 * row["low"], 100 * row["high"], row["p"], row["holm"])
        for condition, evidence in judged.items()
        for pairs in (FUZZY_AGAINST_LINEAR, [(PCA, SVD)])
        for pair, row in evidence.compare(pairs).iterrows()
    ]
    caption = (
        "Paired differences in accuracy, in points, averaged over classifiers and dims within each fold. Nadeau–Bengio "
        "t-tests with pointwise 95% intervals; Holm's correction runs over one claim on one corpus."
    )
    table = pd.DataFrame(rows, columns=["corpus", "comparison", "difference", "low", "high", "p", "p (Holm)"])
    return Table("comparisons", caption, table, {"p": ".2g", "p (Holm)": ".2g"})
