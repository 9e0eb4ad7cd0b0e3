"""The metrics for rare classes, and what becomes of a cell that lacks one."""

import numpy as np
import pytest
from sklearn import metrics

from replication import load_predictions, load_results, load_tables
from replication.analysis.scoring.classification import HeldOut
from replication.analysis.scoring.scorers import ClassificationScorer
from replication.tasks.classify import Predictions
from tests.helpers import documents, page, write_csv


@pytest.mark.parametrize("seed", range(12))
def test_they_are_scikit_learns_also_with_ties_and_absent_classes(seed):
    rng, n_classes = np.random.default_rng(seed), 2 + seed % 3
    truth = np.append(rng.integers(max(n_classes - seed % 2, 2), size=40), [0, 1])
    scores = rng.random((42, n_classes)).round(1 + seed % 4)
    found = ClassificationScorer().measure(
        HeldOut(Predictions(np.arange(42), np.zeros(42), truth, scores.argmax(axis=1), scores), n_classes)
    )
    classes = [1] if n_classes == 2 else np.unique(truth)
    for name, oracle in (("roc_auc", metrics.roc_auc_score), ("average_precision", metrics.average_precision_score)):
        assert found[name] == pytest.approx(np.mean([oracle(truth == j, scores[:, j]) for j in classes]))
    assert found["macro_f1"] == pytest.approx(metrics.f1_score(truth, scores.argmax(axis=1), average="macro"))


def test_a_held_out_set_of_one_class_has_no_ordering():
    zeros = np.zeros(3, int)
    assert "roc_auc" not in ClassificationScorer().measure(
        HeldOut(Predictions(np.arange(3), zeros, zeros, zeros, np.ones((3, 2)) / 2), 2)
    )


def test_confident_scores_do_not_tie(fill):
    write_csv("corpus.csv", documents(lean=12))
    fill("reducer=none", "classifier=naive_bayes")
    scores = load_predictions("study")["score_spam"]
    assert scores.nunique() > scores.astype(np.float32).nunique()


def test_decisions_are_ordered_and_a_cell_without_the_metric_is_not_ranked(fill):
    fill("classifier=linear_svm,logistic")
    fill("classifier=linear_svm", "folds=3")
    fold = load_predictions("study", classifier="linear_svm", **{"protocol.folds": 3}).query("fold == '0'")
    found = load_results("study", classifier="linear_svm", **{"protocol.folds": 3})["roc_auc"][0]
    assert found == pytest.approx(metrics.roc_auc_score(fold["truth"] == "spam", fold["score_spam"]))
    tables = load_tables("study", "log_loss")
    assert tables["ranking_1"]["classifier"].tolist() == ["logistic regression"]
    assert "ranking_2" not in tables


def test_the_majority_rate_is_the_corpus_s(fill):
    write_csv("corpus.csv", documents(21, "abc"))
    fill()
    assert load_results("study")["majority_rate"].mean() > 0.4  # each fold's own
    assert "accuracy 33.33%" in page()


def test_no_bound_leaves_the_range_of_its_metric(fill):
    write_csv("corpus.csv", documents(20))
    fill("reducer=svd,fc_auto,random_projection", "dim=1,3", "folds=2")
    load_results("study").to_csv("results.csv", index=False)  # two folds alone give the widest intervals
    tables = load_tables(".")
    assert tables["f1"]["low"].min() == 0
    assert tables["f1"]["high"].max() == 1
    for name in ("ranking_1", "fuzzy_against_svd", "against_baseline"):
        assert tables[name]["low"].min() == -1
