import re
from dataclasses import replace

import pandas as pd
import pytest

from replication.analysis.compare.view import View
from replication.analysis.tables.method_settings import shipped_flat
from replication.analysis.tables.results import Tables
from replication.papers.karami import claims
from replication.papers.karami import verdict as overall
from replication.papers.karami.evidence import SETTINGS, Evidence, recognised
from tests.made_up import ALL_EQUAL, AS_THE_PAPER_SAYS, THE_OPPOSITE, results

BARELY = {"fc15": [0.902] * 3, "fc2": [0.901] * 3, "svd": [0.9] * 3, "pca": [0.9005] * 3}


def evidence(curves, noise=0.001):
    return Evidence.of(recognised(View.of(Tables(results(curves, noise)))).rows)


@pytest.mark.parametrize(
    ("rule", "curves", "descriptive", "inferential"),
    [
        (claims.more_accurate, AS_THE_PAPER_SAYS, "holds", "for"),
        (claims.more_accurate, THE_OPPOSITE, "fails", "against"),
        (claims.more_accurate, BARELY, "holds", "inconclusive"),
        (claims.more_accurate, ALL_EQUAL, "fails", "inconclusive"),
        (claims.more_accurate, AS_THE_PAPER_SAYS | {"fc2": [0.91] * 3}, "fails", "against"),
        (claims.best_in_most, AS_THE_PAPER_SAYS, "holds", ""),
        (claims.best_in_most, ALL_EQUAL, "fails", ""),
        (claims.best_in_most, ALL_EQUAL | {"fc15": [0.99, 0.9, 0.9]}, "fails", ""),
        (claims.stability, AS_THE_PAPER_SAYS, "holds", ""),
        (claims.stability, THE_OPPOSITE, "fails", ""),
        (claims.stability, ALL_EQUAL, "fails", ""),
        (claims.dimensions_harm, AS_THE_PAPER_SAYS, "holds", ""),
        (claims.dimensions_harm, AS_THE_PAPER_SAYS | {"pca": [0.9] * 3}, "fails", ""),
        (claims.pca_above_svd, AS_THE_PAPER_SAYS, "holds", "for"),
        (claims.pca_above_svd, THE_OPPOSITE, "fails", "against"),
        (claims.pca_above_svd, BARELY, "holds", "inconclusive"),
        (claims.not_significant, AS_THE_PAPER_SAYS, "fails", ""),
        (claims.not_significant, THE_OPPOSITE, claims.TRIVIAL, ""),
        (claims.not_significant, BARELY, "holds", ""),
        (claims.costs_less, BARELY, "not tested", ""),
        (claims.loses_nothing, BARELY, "not testable", ""),
        (claims.indices_choose_k, BARELY, "not tested", ""),
    ],
)
def test_each_rule_gives_each_verdict(rule, curves, descriptive, inferential):
    verdict = rule(evidence(curves, 0.005 if curves is BARELY else 0.001))
    assert verdict.descriptive == descriptive
    assert verdict.inferential == inferential


@pytest.mark.parametrize(
    ("curves", "answer", "size", "is_significant"),
    [
        (AS_THE_PAPER_SAYS, "Yes: .* holds[.]", "4.00 points more", True),
        (THE_OPPOSITE, "No: .* does not hold[.]", "9.50 points less", True),
        (AS_THE_PAPER_SAYS | {"fc2": [0.85] * 3}, "No: .* does not hold[.]", "7.00 points less", True),
        (BARELY, "Yes: .* holds in the mean scores, but .*", "0.15 points more", False),
    ],
)
def test_the_opening_answers_the_title_with_the_difference_that_decides_it(curves, answer, size, is_significant):
    first, opening = overall.section(recognised(View.of(Tables(results(curves, 0.005))))).findings[:2]
    assert re.fullmatch(answer, first)
    assert size in opening
    assert ("not significant" not in opening) == is_significant


@pytest.mark.parametrize(("factor", "expected"), [(0.01, "holds"), (100, "fails")])
def test_cost_compares_fits_and_recovers_exponents(factor, expected):
    points = [(1000, 10), (1000, 20), (1000, 30), (250, 20), (500, 20)]
    rows = [(m, n, k, factor * n * k if "FC" in m else n * k**2) for m in claims.METHODS for n, k in points]
    verdict = claims.costs_less(
        replace(
            evidence(BARELY),
            costs=pd.DataFrame(rows, columns=["method", "documents", "dim", "seconds"]).eval("rounds = dim / 5"),
        )
    )
    assert verdict.descriptive == expected
    assert "SVD 1.00 and 2.00" in verdict.evidence
    assert "FC-2 1.00 and 1.00" in verdict.evidence
    assert "FC-1.5 2 to 6" in verdict.evidence


@pytest.mark.parametrize(
    ("curves", "silhouette", "xie_beni", "expected", "flat"),
    [
        (THE_OPPOSITE, [1, 2, 3], [1, 2, 3], "holds", False),
        (THE_OPPOSITE, [3, 2, 1], [3, 2, 1], "holds", False),
        (THE_OPPOSITE, [3, 2, 1], [1, 2, 3], "fails", False),
        (THE_OPPOSITE, [float("nan")] * 3, [float("inf")] * 3, "fails", False),
        (ALL_EQUAL, [3, 2, 1], [1, 2, 3], claims.TRIVIAL, True),
        (ALL_EQUAL | {"fc2": [0.9, 0.8, 0.7]}, [3, 2, 1], [1, 2, 3], "holds", True),
    ],
)
def test_indices_choose_by_highest_silhouette_or_lowest_xie_beni(curves, silhouette, xie_beni, expected, flat):
    cells = pd.concat(
        pd.DataFrame({"method": m, "dim": [10, 20, 30], "fuzzy_silhouette": silhouette, "xie_beni": xie_beni})
        for m in claims.FUZZY
    )
    verdict = claims.indices_choose_k(replace(evidence(curves), cells=cells))
    assert verdict.descriptive == expected
    assert ("any k" in verdict.evidence) == flat


def test_dims_with_a_missing_cell_are_not_judged():
    table = results(THE_OPPOSITE).query("not (dim == 20 and reducer == 'pca' and classifier == 'adaboost')")
    assert Evidence.of(recognised(View.of(Tables(table))).rows).score.index.tolist() == [10, 30]


def test_the_shipped_files_have_the_papers_settings():
    files = shipped_flat("reducer") | shipped_flat("classifier")
    assert {name: files[name] for name in SETTINGS} == SETTINGS
