"""The paper's nine claims, and the rules that judge them. docs/replication.md says when they were fixed."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import pandas as pd

from replication.analysis import names
from replication.analysis.inference.statistics import ALPHA, TIE
from replication.papers.karami.evidence import FC2, FC15, FUZZY, LINEAR, METHODS, PCA, SVD, Evidence
from replication.report.wording import percent, signed
from replication.wording import counted

HOLDS, FAILS, UNTESTED = "holds", "fails", "not tested"
TRIVIAL = "holds only trivially"  # the rule is met, but by results that give the claim no support
NEAR_BEST = 0.0025
MAIN_CLAIM = "The paper's main claim is that fuzzy clustering (FC) gives more accurate classifiers than SVD and PCA."


@dataclass
class Verdict:
    descriptive: str
    evidence: str
    inferential: str = ""


FUZZY_AGAINST_LINEAR = list(product(FUZZY, LINEAR))


def _verdict(holds: bool) -> str:
    return HOLDS if holds else FAILS


def inference(differences: pd.Series, p: pd.Series) -> str:
    """For, if every difference is significantly positive; against, if one is significantly negative."""
    significant = p < ALPHA
    if (significant & (differences < 0)).any():
        return "against"
    return "for" if significant.all() else "inconclusive"


def _tested(evidence: Evidence, pairs: list[tuple[str, str]]) -> str:
    table = evidence.compare(pairs)
    return inference(table["mean"], table["holm"])


def _each(values: pd.Series, spell: Callable[[float], str]) -> str:
    return ", ".join(f"{name} {spell(value)}" for name, value in values.items())


def more_accurate(evidence: Evidence) -> Verdict:
    score = evidence.score
    means, rival = score.mean()[list(METHODS)], score[list(LINEAR)].max(axis=1)
    won = " and ".join(f"{method} at {(score[method] > rival + TIE).sum()}" for method in FUZZY)
    return Verdict(
        _verdict(means[list(FUZZY)].min() > means[list(LINEAR)].max() + TIE),
        f"Mean accuracy: {_each(means, percent)}. Above both SVD and PCA: {won} of {counted(len(score), 'dim')}.",
        _tested(evidence, FUZZY_AGAINST_LINEAR),
    )


def best_in_most(evidence: Evidence) -> Verdict:
    means = evidence.accuracy.mean().unstack("method")
    wins = int((means[FC15] > means.drop(columns=FC15).max(axis=1) + TIE).sum())
    return Verdict(_verdict(wins > len(means) / 2), f"{FC15} is highest in {wins} of {len(means)} combinations.")


def stability(evidence: Evidence) -> Verdict:
    if len(score := evidence.score) < 2:
        return Verdict(UNTESTED, "It needs two dims or more.")
    spread = score.std()[[FC15, FC2, SVD, PCA]]
    text = f"Standard deviations, in points: {_each(spread, lambda value: f'{100 * value:.3f}')}."
    text += " Always predicting one class would be the most stable of all."
    if np.isfinite(lead := score[FC15].mean() - evidence.majority_rate):
        text += f" {FC15} differs from the majority rate by {signed(100 * lead)} points."
    return Verdict(_verdict(all(b > a + TIE for a, b in pairwise(spread))), text)


def dimensions_harm(evidence: Evidence) -> Verdict:
    if len(score := evidence.score) < 2:
        return Verdict(UNTESTED, "It needs two dims or more.")
    slopes = pd.Series({method: np.polyfit(score.index, score[method], 1)[0] for method in LINEAR})
    text = f"Slopes, in points per 10 dims: {_each(slopes, lambda value: signed(1000 * value, 3))}."
    return Verdict(_verdict((slopes < -TIE).all()), text)


def pca_above_svd(evidence: Evidence) -> Verdict:
    lead = evidence.score[PCA] - evidence.score[SVD]
    wins = int((lead > TIE).sum())
    text = (
        f"PCA is higher at {wins} of {counted(len(lead), 'dim')}. On average, PCA minus SVD is "
        f"{signed(100 * lead.mean())} points."
    )
    return Verdict(_verdict(wins > len(lead) / 2), text, _tested(evidence, [(PCA, SVD)]))


def not_significant(evidence: Evidence) -> Verdict:
    table = evidence.compare(FUZZY_AGAINST_LINEAR)
    if table["p"].isna().any():
        return Verdict(UNTESTED, "It needs cross-validation.")
    significant = table["mean"][table["holm"] < ALPHA]
    above, below = int((significant > 0).sum()), int((significant < 0).sum())
    text = f"Of 4 comparisons, FC is significantly better in {above} and significantly worse in {below}."
    return Verdict(TRIVIAL if below and not above else _verdict(not above), text)


def costs_less(evidence: Evidence) -> Verdict:
    costs = evidence.costs
    if "method" not in costs or not set(METHODS) <= set(costs["method"]):
        return Verdict(UNTESTED, "It needs timings. Run fuzzylash time to measure them.")
    full = costs[costs["documents"] == costs["documents"].max()]
    seconds = full.pivot_table("seconds", "dim", "method")[list(METHODS)].dropna()
    wins = seconds[list(FUZZY)].lt(seconds[list(LINEAR)].min(axis=1), axis=0).sum()
    in_n = costs[costs["dim"].isin(costs["dim"][costs["documents"] < costs["documents"].max()])]
    exponents = "; ".join(
        f"{method} {_exponent(in_n, method, 'documents')} and {_exponent(full, method, 'dim')}" for method in METHODS
    )
    text = (
        f"Faster than both SVD and PCA: {' and '.join(f'{method} at {n}' for method, n in wins.items())} of "
        f"{counted(len(seconds), 'dim')}. Time grows with these powers of n (documents) and k: {exponents}."
    )
    if "rounds" in full and len(rounds := full[full["method"].isin(FUZZY)].dropna(subset="rounds")):
        spans = [f"{method} {own.min():.0f} to {own.max():.0f}" for method, own in rounds.groupby("method")["rounds"]]
        text += f" Iterations until FC stops: {', '.join(spans)}."
    return Verdict(_verdict((wins > len(seconds) / 2).all()), text)


def _exponent(costs: pd.DataFrame, method: str, variable: str) -> str:
    own = costs[(costs["method"] == method) & (costs["seconds"] > 0)]
    if own[variable].nunique() < 2:
        return "unknown"
    return f"{np.polyfit(np.log(own[variable]), np.log(own['seconds']), 1)[0]:.2f}"


def loses_nothing(evidence: Evidence) -> Verdict:
    cells, dim, parts = evidence.cells, evidence.score.index.max(), []
    if "effective_rank" in cells:
        ranks = cells[cells["dim"] == dim].groupby("method")["effective_rank"].mean().reindex(METHODS)
        parts.append(f"Effective rank at k = {dim}: {_each(ranks, '{:.1f}'.format)}.")
    if "is_unreduced" in cells and len(unreduced := cells[cells["is_unreduced"]]):
        model = unreduced["model"].iloc[0]
        alike = cells[(cells["model"] == model) & cells["dim"].isin([0, dim])]
        parts.append(f"F1 with {model}: {_each(alike.groupby('method', sort=False)['f1'].mean(), '{:.2f}'.format)}.")
    return Verdict("not testable", " ".join(parts))


def indices_choose_k(evidence: Evidence) -> Verdict:
    score, cells = evidence.score, evidence.cells
    if len(score) < 2 or not {"fuzzy_silhouette", "xie_beni"} <= set(cells):
        return Verdict(UNTESTED, "It needs two dims or more, and their diagnostics.")
    works, parts = [], []
    for index, column, sign in (("Silhouette", "fuzzy_silhouette", 1), ("Xie–Beni", "xie_beni", -1)):
        choices, losses = [], []
        for method in FUZZY:
            values = cells[cells["method"] == method].groupby("dim")[column].mean().reindex(score.index)
            values = sign * values[np.isfinite(values)]
            losses.append(score[method].max() - score[method][values.idxmax()] if len(values) else np.inf)
            choice = (
                f"k = {values.idxmax()} for {method} ({100 * losses[-1]:.2f} points below the best)"
                if len(values)
                else None
            )
            choices.append(choice or f"nothing for {method}")
        works.append(max(losses) <= NEAR_BEST + TIE)
        parts.append(f"{index} picks {' and '.join(choices)}.")
    if flat := [method for method in FUZZY if np.ptp(score[method]) <= NEAR_BEST + TIE]:
        parts.append(f"Accuracy varies so little that any k would pass for {names.enumerated(flat)}.")
    return Verdict(TRIVIAL if any(works) and len(flat) == len(FUZZY) else _verdict(any(works)), " ".join(parts))


@dataclass(frozen=True)
class Claim:
    section: str
    text: str
    rule: str
    judge: Callable[[Evidence], Verdict]


CLAIMS = (
    Claim(
        "IV-C",
        "FC is more accurate than PCA and SVD",
        "each FC variant's accuracy, averaged over k, is above both",
        more_accurate,
    ),
    Claim(
        "IV-C",
        "FC-1.5 is best in most experiments",
        "it is highest in more than half of the combinations of k and classifier; a tie is not a win",
        best_in_most,
    ),
    Claim(
        "IV-C",
        "Stability ranks FC-1.5, FC-2, SVD, PCA",
        "the standard deviation of accuracy over k rises in that order",
        stability,
    ),
    Claim(
        "IV-C",
        "More dimensions mostly harm PCA and SVD",
        "the least-squares slope of accuracy against k is negative for both",
        dimensions_harm,
    ),
    Claim(
        "IV-C", "PCA is more accurate than SVD", "its accuracy is higher at more than half of the dims", pca_above_svd
    ),
    Claim(
        "V",
        "FC's advantage isn't significant",
        "neither FC variant is significantly better than SVD or PCA",
        not_significant,
    ),
    Claim(
        "IV-C",
        "FC costs less, O(n + k)",
        "each FC variant fits faster than SVD and PCA at most dims, without caching",
        costs_less,
    ),
    Claim(
        "III, V",
        "FC loses no information",
        "not testable as worded; effective rank and F1 are given as evidence",
        loses_nothing,
    ),
    Claim(
        "IV-C",
        "Silhouette or Xie–Beni can choose k",
        "for both FC variants, one of the indices picks a k whose accuracy is within 0.25 points of the best",
        indices_choose_k,
    ),
)
