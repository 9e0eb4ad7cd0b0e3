"""The verdict on the paper, for each context that has its four reducers under its three classifiers."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from replication.analysis import names
from replication.analysis.compare.view import View, by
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
    for context, rows in by(view.main(view.rows), "context"):
        if evidence := Evidence.of(rows):
            cells = with_paper_reducers(view.cells[view.cells["context"] == context])
            costs = view.tables.costs.merge(cells[["cell", "method"]], on="cell")
            judged[context] = replace(evidence, cells=cells, costs=costs)
    if not judged:
        return None
    verdicts = {context: [claim.judge(evidence) for claim in CLAIMS] for context, evidence in judged.items()}
    overview = pd.DataFrame([(c.text, c.section, c.rule) for c in CLAIMS], columns=["claim", "section", "holds when"])
    details = [
        (c.text, context, _spelt(own[i]), own[i].evidence)
        for i, c in enumerate(CLAIMS)
        for context, own in verdicts.items()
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
        " ".join(_basis(context, evidence) for context, evidence in judged.items()),
        Table(
            "claims", "The nine claims.", overview.assign(**{c: list(map(_spelt, own)) for c, own in verdicts.items()})
        ),
        Table("evidence", "The evidence.", pd.DataFrame(details, columns=["claim", "corpus", "verdict", "evidence"])),
        _comparisons(judged),
    ]
    findings = [_headline(context, judged[context], own[0]) for context, own in verdicts.items()]
    if (view.cells["dataset"][view.cells["context"].isin(judged)] == "ohsumed").any():
        findings.append(
            "Ohsumed's result depends on which 5,000 other abstracts are drawn, so the verdict on it is that of "
            "experiment=draws (reports/draws), which judges many draws."
        )
    tallies = names.enumerated([_tally(context, own) for context, own in verdicts.items()])
    findings.append(f"Of the tested claims, {tallies} hold in the means.")
    corpora = names.enumerated(view.cells["corpus"][view.cells["context"].isin(judged)].unique().tolist(), 3)
    return Section("The paper's claims", blocks, findings, f"Does Karami's paper replicate on {corpora}?")


def _tally(context: str, verdicts: list[Verdict]) -> str:
    counts = Counter(verdict.descriptive for verdict in verdicts)
    text = f"{counts[HOLDS]} of {counts[HOLDS] + counts[FAILS] + counts[EMPTY]} on {context}"
    passes = "one empty pass" if counts[EMPTY] == 1 else f"{counts[EMPTY]} empty passes"
    return f"{text} (not counting {passes})" if counts[EMPTY] else text


def _spelt(verdict: Verdict) -> str:
    return verdict.descriptive + (f" (test: {verdict.inferential})" if verdict.inferential else "")


def _basis(context: str, evidence: Evidence) -> str:
    seeds, dims = (evidence.accuracy.index.unique("seed"), names.enumerated(list(map(str, evidence.score.index))))
    return f"{context} is judged on {len(evidence.accuracy)} held-out sets from {len(seeds)} seed(s), at k = {dims}."


def _headline(context: str, evidence: Evidence, verdict: Verdict) -> str:
    means = evidence.score.mean()
    lead = means[list(FUZZY)].max() - means[list(LINEAR)].max()
    test = {"for": "supports it", "against": "is against it", "inconclusive": "is inconclusive"}[verdict.inferential]
    return (
        f"{context}: the paper's main claim, that fuzzy memberships beat SVD and PCA, {verdict.descriptive} in the "
        f"means, and the test {test} (the better FC is {100 * abs(lead):.2f} points of accuracy "
        f"{'ahead of' if lead > 0 else 'behind'} the better of those)."
    )


def _means(judged: dict[str, Evidence]) -> Table:
    rows = []
    for context, evidence in judged.items():
        cells, seeds = paper_rows(evidence.cells), evidence.accuracy.index.unique("seed")
        cells = cells[cells["dim"].isin(evidence.score.index) & cells["seed"].isin(seeds)]
        accuracy, f1 = evidence.score.mean(), cells.groupby("method")["f1"].mean()
        scores = [f"{percent(accuracy[method])} ({f1[method]:.2f})" for method in METHODS]
        rows.append((context, *scores, percent(evidence.majority_rate) if np.isfinite(evidence.majority_rate) else ""))
    caption = "Accuracy (and F1), averaged over classifiers, dims and folds, beside always giving the commonest answer."
    return Table("means", caption, pd.DataFrame(rows, columns=["corpus", *METHODS, "majority rate"]))


def _comparisons(judged: dict[str, Evidence]) -> Table:
    rows = [
        (context, pair, 100 * row["mean"], 100 * row["low"], 100 * row["high"], row["p"], row["holm"])
        for context, evidence in judged.items()
        for pairs in (FUZZY_AGAINST_LINEAR, [(PCA, SVD)])
        for pair, row in evidence.compare(pairs).iterrows()
    ]
    caption = (
        "Paired differences in accuracy, in points, averaged over classifiers and dims within each fold. Nadeau–Bengio "
        "t-tests with pointwise 95% intervals; Holm's correction runs over one claim on one corpus."
    )
    table = pd.DataFrame(rows, columns=["corpus", "comparison", "difference", "low", "high", "p", "p (Holm)"])
    return Table("comparisons", caption, table, {"p": ".2g", "p (Holm)": ".2g"})
