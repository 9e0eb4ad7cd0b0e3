"""The baselines and the tuned rivals, against scikit-learn and cases worked by hand."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from replication import CollapseWarning, FuzzyCMeans, LaplacianScoreSelector, PartialLeastSquares, RoughSetSelector
from replication.reducers.class_scores import ClassScores
from replication.reducers.cross_fitting import CrossFitted
from replication.reducers.fisher import FisherDiscriminant
from replication.reducers.selection import CommonestTerms


def counts(classes, signal, n=240, terms=400):
    random, y = np.random.default_rng(0), np.arange(n) % classes
    rates = 0.1 + signal * (np.arange(terms) % 40 == y[:, None])
    return sparse.csr_array(random.poisson(rates).astype(float)), y


@pytest.mark.parametrize("reducer", [PartialLeastSquares(5), ClassScores(5)], ids=["pls", "class scores"])
def test_cross_fitting_keeps_the_signal_and_memorises_no_label(reducer):
    def accuracy(features, y):
        return cross_val_score(LogisticRegression(), features, y).mean()

    X, y = counts(3, signal=0)
    assert accuracy(reducer.fit_transform(X, y), y) > 0.9  # of labels that are pure noise
    assert accuracy(CrossFitted(reducer).fit_transform(X, y), y) < 0.45
    X, y = counts(3, signal=0.8, n=480)
    crossed = CrossFitted(reducer)
    classifier = LogisticRegression().fit(crossed.fit_transform(X[:240], y[:240]), y[:240])
    assert classifier.score(crossed.transform(X[240:]), y[240:]) > 0.9  # so the folds' axes agree with the whole fit's
    np.testing.assert_allclose(crossed.transform(X[240:]), reducer.fit(X[:240], y[:240]).transform(X[240:]))


def test_two_classes_get_scikit_learns_out_of_fold_scores():
    X, y = counts(2, signal=0.5)
    theirs = cross_val_predict(LogisticRegression(), X, y, method="decision_function")
    ours = CrossFitted(ClassScores(5, LogisticRegression())).fit_transform(X, y)
    assert ours.shape == (240, 1)
    for fold in np.split(np.arange(240), 5):  # each fold's scores are centred on its training rows
        assert np.ptp(ours[fold, 0] - theirs[fold]) < 1e-9


def test_a_class_of_one_document_does_not_stop_cross_fitting():
    X, y = counts(3, signal=0.8)
    y[0] = 3
    with pytest.warns(UserWarning, match="least populated class"):
        assert np.isfinite(CrossFitted(ClassScores(5)).fit_transform(X, y)).all()


@pytest.mark.parametrize("dim", [2, 10])
def test_class_scores_are_the_classifiers_or_their_principal_components(dim):
    X, y = counts(6, signal=0.5)
    scores = LinearSVC(random_state=0).fit(X.toarray(), y).decision_function(X)
    expected = PCA(dim).fit_transform(scores) if dim < 6 else scores - scores.mean(axis=0)
    found = ClassScores(dim, LinearSVC(random_state=0)).fit_transform(X, y)
    np.testing.assert_allclose(np.abs(found), np.abs(expected), atol=1e-6)


@pytest.mark.parametrize(("dim", "width"), [(2, 2), (10, 5)])
def test_fishers_discriminant_is_scikit_learns_on_lsa(dim, width):
    X, y = counts(6, signal=0.5)
    theirs = make_pipeline(TruncatedSVD(30, algorithm="arpack"), LinearDiscriminantAnalysis(n_components=width))
    found = FisherDiscriminant(dim, n_axes=30).fit_transform(X, y)
    np.testing.assert_allclose(np.abs(found), np.abs(theirs.fit_transform(X, y)), atol=1e-6)


def test_the_commonest_terms_are_in_the_most_documents_however_often():
    X = np.array([[9, 1, 0, 1], [0, 1, 0, 1], [0, 1, 1, 0]])
    assert CommonestTerms(2).fit(X).get_support().tolist() == [False, True, False, True]


@pytest.mark.parametrize("selector", [LaplacianScoreSelector, RoughSetSelector])
def test_a_least_share_keeps_rare_terms_out_unless_too_few_are_left(selector):
    common, y = counts(2, signal=0.3, terms=40)
    rare = np.kron(np.eye(60), np.outer([1, 0, 1, 0], [9]))  # each is in two documents, of one class
    X = sparse.hstack([common, rare], "csr")
    assert selector(5).fit(X, y).get_support(indices=True).max() >= 40
    for share in (0.05, 0.99):
        chosen = selector(5, min_share=share).fit(X, y).get_support(indices=True)
        assert len(chosen) == 5
        assert chosen.max() < 40


@pytest.mark.filterwarnings("error")
def test_c_means_warns_when_its_centres_merge_and_only_then():
    X = normalize(np.random.default_rng(0).normal(size=(300, 40)))
    with pytest.warns(CollapseWarning, match="Only 1 of the 6"):
        FuzzyCMeans(6, 1.5, random_state=0).fit(X)
    assert FuzzyCMeans(6, 1.02, random_state=0).fit(X).n_distinct_ == 6
