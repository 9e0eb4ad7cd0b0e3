"""Searches inside a cell, and estimators that refuse sparse input."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler

from replication import ExactSVD, compare, load_predictions, load_tables
from replication.classifiers.bayes import NaiveBayes
from replication.experiment.methods.fitting import fit_classifier, fit_transformer
from replication.experiment.methods.method import method_of
from replication.experiment.methods.objects import given_choice
from tests.helpers import documents, import_mlflow

TEXTS, LABELS = map(list, zip(*documents(), strict=True))
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
SEEN = []


class Spy(ClassifierMixin, BaseEstimator):
    def __init__(self, level=0):
        self.level = level

    def fit(self, X, y):
        SEEN.append(X)
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.zeros(len(X), int)


def test_tuned_logistic_is_a_plain_nested_search_and_its_choices_are_shown(fill):
    [record] = fill("classifier=tuned_logistic", "dim=6").records
    grid = {"logisticregression__C": [0.001, 0.01, 0.1, 1.0, 10.0]}
    search = GridSearchCV(make_pipeline(StandardScaler(), LogisticRegression()), grid, scoring="f1_macro", cv=3)
    pipeline = make_pipeline(CountVectorizer(), ExactSVD(6), search)
    plain = cross_validate(pipeline, TEXTS, LABELS, cv=FOLDS, return_estimator=True, return_indices=True)
    chosen = [fitted[-1].best_params_["logisticregression__C"] for fitted in plain["estimator"]]
    assert len(set(chosen)) > 1
    assert record.tuned == {str(fold): {"classifier.C": value} for fold, value in enumerate(chosen)}
    scores = load_predictions("study")["score_spam"]
    for fitted, rows in zip(plain["estimator"], plain["indices"]["test"], strict=True):
        np.testing.assert_allclose(scores[rows], fitted.predict_proba([TEXTS[i] for i in rows])[:, 1], atol=1e-5)
    [shown] = load_tables("study")["tuned"]["chosen (folds)"]
    assert set(shown.split(", ")) == {f"{value} ({chosen.count(value)})" for value in chosen}


def test_the_standardiser_is_fitted_inside_each_inner_fold():
    SEEN.clear()
    choice = given_choice("classifier", "spy", GridSearchCV(Spy(), {"level": [0]}, cv=3))
    fit_classifier(
        method_of(choice.with_settings(_standardize_=True)), 0, np.arange(30.0)[:, None] ** 2, np.arange(30) % 2
    )
    assert [len(X) for X in SEEN] == [20, 20, 20, 30]
    np.testing.assert_allclose([(X.mean(), X.std()) for X in SEEN], [(0, 1)] * 4, atol=1e-12)


@pytest.mark.parametrize("cv", [3, KFold(3, shuffle=True), GroupKFold(3)], ids=str)
@pytest.mark.parametrize("role", ["classifier", "reducer"])
def test_groups_reach_the_inner_folds(role, cv):
    SEEN.clear()
    groups = np.arange(60) % 20  # of three documents each, which the first column names
    X = np.column_stack([groups + 1, np.ones(60)])
    if role == "classifier":
        methods = {"reducers": "none", "classifiers": GridSearchCV(Spy(), {"level": [0]}, cv=cv)}
    else:
        methods = {
            "reducers": GridSearchCV(make_pipeline("passthrough", MinMaxScaler(), Spy()), {"spy__level": [0]}, cv=cv)
        }
    compare(
        X,
        groups % 2,
        seeds=0,
        groups=groups,
        overrides=["weighting=count", "folds=2", "dataset.accept=label_copy", "dataset.matrix=vectors"],
        **methods,
    )
    assert len(SEEN) == 2 * (3 + 1)
    assert {size for X in SEEN for size in np.unique(X[:, 0], return_counts=True)[1]} == {3}


def test_a_reducer_is_tuned_by_a_classifier_at_the_end_of_its_pipeline():
    pipeline = make_pipeline(Normalizer(), TruncatedSVD(random_state=0), LogisticRegression())
    search = GridSearchCV(pipeline, {"normalizer__norm": ["l1", "l2", "max"]}, cv=3)
    study = compare(TEXTS, LABELS, {"searched": search}, dims=4, seeds=0, overrides=["weighting=count"])
    predictions, X, y = study.predictions(), CountVectorizer().fit_transform(TEXTS), np.array(LABELS)
    for train, test in FOLDS.split(X, y):
        reducer = (
            search.set_params(estimator__truncatedsvd__n_components=4).fit(X[train], y[train]).best_estimator_[:-1]
        )
        classifier = make_pipeline(StandardScaler(), LogisticRegression()).fit(reducer.transform(X[train]), y[train])
        expected = classifier.predict_proba(reducer.transform(X[test]))[:, 1]
        np.testing.assert_allclose(predictions["score_spam"][test], expected, atol=1e-5)


def test_a_tuned_model_exports(command):
    assert command("export", "dataset=custom", "dataset.path=corpus.csv", "classifier=tuned_logistic").status == 0
    assert np.mean(import_mlflow().pyfunc.load_model("export/model").predict(TEXTS) == np.array(LABELS)) > 0.75


@pytest.mark.parametrize(
    "transformer",
    [PCA(2, svd_solver="full"), MinMaxScaler(), StandardScaler(), make_pipeline(StandardScaler(), ExactSVD(2))],
    ids=str,
)
def test_a_method_that_refuses_sparse_input_gets_it_dense(transformer):
    X = sparse.random_array((20, 6), density=0.5, rng=0, format="csr")
    found = fit_transformer(method_of(given_choice("reducer", "it", transformer)), 0, X, None).estimator.transform(X)
    np.testing.assert_allclose(found, transformer.fit(X.toarray()).transform(X.toarray()), atol=1e-12)


def test_naive_bayes_is_multinomial_on_sparse_weights_and_otherwise_gaussian():
    X, y = sparse.random_array((40, 6), density=0.5, rng=0, format="csr"), np.arange(40) % 3
    for data, oracle, dense in (
        (X, MultinomialNB(), X),
        (X.toarray(), GaussianNB(), X.toarray()),
        (-X, GaussianNB(), -X.toarray()),
    ):
        np.testing.assert_allclose(
            NaiveBayes().fit(data, y).predict_proba(data), oracle.fit(dense, y).predict_proba(dense)
        )
    constant = np.ones((40, 2))
    np.testing.assert_allclose(NaiveBayes().fit(constant, y).predict_proba(constant[:1]), [np.bincount(y) / 40])
