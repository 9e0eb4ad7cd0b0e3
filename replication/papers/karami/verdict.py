"""The verdict on the paper, for each condition that has its four reducers under its three classifiers."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from replication.analysis import names
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import ALPHA
from replication.analysis.tables.keys import Key
from replication.papers.karami import figure3
from replication.papers.karami.claims import CLAIMS, FAILS, FUZZY_AGAINST_LINEAR, HOLDS, TRIVIAL, Verdict
from replication.papers.karami.draws import stored_verdict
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
from replication.report.document import Block, Section, Table
from replication.report.wording import percent
from replication.wording import counted

_CLAIM = "the paper's claim that fuzzy clustering (FC) gives more accurate classifiers than SVD and PCA"
_TESTS = {"for": "significantly better", "against": "significantly worse", "inconclusive": "test inconclusive"}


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
        *figure3.figures(view),
        _means(judged),
        "Karami (arXiv:1712.05997) scores a reducer by its accuracy at k dimensions, averaged over three classifiers "
        "and the folds. The paper's plotted values were not available to us, so we judge its claims as they are "
        "worded. Whether a claim holds or fails is decided by the mean scores. If the claim is about a difference, a "
        "significance test follows in brackets. It says “significantly better” if every comparison is significantly "
        "positive, “significantly worse” if at least one is significantly negative, and otherwise “test "
        "inconclusive”.",
        " ".join(_basis(condition, evidence) for condition, evidence in judged.items()),
        Table(
            "claims",
            "The paper's nine claims, the section that makes each, our rule for it, and the verdict.",
            overview.assign(**{str(c): list(map(_spelt, own)) for c, own in verdicts.items()}),
        ),
        "Two rules can be met for the wrong reason. “FC's advantage isn't significant” is met when FC is significantly "
        "worse. “Silhouette or Xie–Beni can choose k” is met when every k scores about the same for both FC variants. "
        "Such a claim “holds only trivially”, and is not counted as holding. This exception was not specified in "
        "advance.",
        Table(
            "evidence",
            "The evidence for each verdict.",
            pd.DataFrame(details, columns=["claim", "corpus", "verdict", "evidence"]),
        ),
        _comparisons(judged),
    ]
    datasets = dict(view.cells[["condition", "dataset"]].to_numpy())
    findings = [_answer([own[0] for own in verdicts.values()])]
    for condition, own in verdicts.items():
        findings.append(_headline(condition, judged[condition], own[0], datasets[condition] == "ohsumed"))
    findings.append(" ".join(_tally(condition, own) for condition, own in verdicts.items()))
    corpora = names.enumerated(view.cells["corpus"][view.cells["condition"].isin(judged)].unique().tolist(), 3)
    return Section("The paper's claims", blocks, findings, f"Does Karami's paper replicate on {corpora}?")


def _tally(condition: Key, verdicts: list[Verdict]) -> str:
    counts = Counter(verdict.descriptive for verdict in verdicts)
    outcomes = {
        "holding in the mean scores": counts[HOLDS],
        "failing": counts[FAILS],
        "holding only trivially": counts[TRIVIAL],
        "not tested": len(verdicts) - counts[HOLDS] - counts[FAILS] - counts[TRIVIAL],
    }
    listed = names.enumerated(f"{count} {outcome}" for outcome, count in outcomes.items() if count)
    return f"On {condition}, the paper's {len(verdicts)} claims come out as {listed}."


def _spelt(verdict: Verdict) -> str:
    return verdict.descriptive + (f" ({_TESTS[verdict.inferential]})" if verdict.inferential else "")


def _basis(condition: Key, evidence: Evidence) -> str:
    seeds, dims = (evidence.accuracy.index.unique("seed"), names.enumerated(list(map(str, evidence.score.index))))
    held_out = counted(len(evidence.accuracy), "held-out set")
    return f"{condition} is judged on {held_out} from {counted(len(seeds), 'seed')}, at k = {dims}."


def _answer(on_main_claim: list[Verdict]) -> str:
    """To the title's question."""
    if any(verdict.descriptive == FAILS for verdict in on_main_claim):
        return f"No: {_CLAIM} does not hold."
    is_significant = all(verdict.inferential == "for" for verdict in on_main_claim)
    return f"Yes: {_CLAIM} holds{'' if is_significant else ' in the mean scores, but the test is inconclusive'}."


def _headline(condition: Key, evidence: Evidence, verdict: Verdict, is_ohsumed: bool) -> str:
    """On Ohsumed the result depends on which negative abstracts are sampled, so many samples decide."""
    means, tests = evidence.score.mean(), evidence.compare(FUZZY_AGAINST_LINEAR)["holm"]
    (weaker, better), rival = means[list(FUZZY)].sort_values().index, means[list(LINEAR)].idxmax()
    # The claim needs both variants to lead, so it can fail through the weaker one alone.
    fuzzy = weaker if verdict.descriptive == FAILS and means[better] > means[rival] else better
    lead, p = means[fuzzy] - means[rival], tests[f"{fuzzy} − {rival}"]
    significance = "untested" if np.isnan(p) else "significant" if p < ALPHA else "not significant"
    result = f"{fuzzy} is {100 * abs(lead):.2f} points {'more' if lead > 0 else 'less'} accurate than {rival}"
    if not is_ohsumed:
        return f"On {condition} it {verdict.descriptive}: {result} ({significance})."
    held, samples = stored_verdict()
    return (
        f"On {condition}, {result} in this sample ({significance}); with the paper's setup, the claim holds in "
        f"{held} of our {samples} random samples."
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
    caption = "Accuracy, with F1 in brackets. Both are means over classifiers, dims and folds."
    return Table("means", caption, pd.DataFrame(rows, columns=["corpus", *METHODS, "majority rate"]))


def _comparisons(judged: dict[Key, Evidence]) -> Table:
    rows = [
        (condition, pair, 100 * row["mean"], 100 * row["low"], 100 * row["high"], row["p"], row["holm"])
        for condition, evidence in judged.items()
        for pairs in (FUZZY_AGAINST_LINEAR, [(PCA, SVD)])
        for pair, row in evidence.compare(pairs).iterrows()
    ]
    caption = (
        "Paired differences in accuracy, in points, averaged over classifiers and dims within each fold. The p-values "
        "and pointwise 95% intervals come from Nadeau and Bengio's corrected t-test. Holm's correction is applied to "
        "the comparisons of one claim on one corpus."
    )
    table = pd.DataFrame(rows, columns=["corpus", "comparison", "difference", "low", "high", "p", "p (Holm)"])
    return Table("comparisons", caption, table, {"p": ".2g", "p (Holm)": ".2g"})
