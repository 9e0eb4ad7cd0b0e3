"""What a reducer may see, and what its record says that it saw."""

import warnings

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cross_decomposition import CCA, PLSSVD, PLSRegression
from sklearn.decomposition import NMF, PCA, TruncatedSVD
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler, TargetEncoder
from sklearn.utils import all_estimators

from fuzzylash import ExactSVD, compare
from replication.experiment.methods.method import method_of
from replication.experiment.methods.objects import given_choice
from replication.features.scaling import Standardizer

pytestmark = pytest.mark.usefixtures("folder", "composed_once")
Y = np.arange(60) % 2
# The first column numbers the rows.
X = np.column_stack([np.arange(1, 61), np.random.default_rng(0).poisson(1 + 2 * np.outer(Y, np.arange(12) < 4))])
CALLS = []


class Spy(TransformerMixin, BaseEstimator):
    def __init__(self, n_components=2):
        self.n_components = n_components

    def fit(self, X, y=None):
        CALLS.append(("fit", y is not None, X[:, [0]].toarray().ravel().tolist()))
        return self

    def transform(self, X):
        CALLS.append(("transform", False, X[:, [0]].toarray().ravel().tolist()))
        return X[:, 1 : 1 + self.n_components]


class FitsInTransform(Spy):
    def transform(self, X):
        return PCA(self.n_components).fit_transform(X.toarray())


class CentresEachBatch(Spy):
    def transform(self, X):
        return StandardScaler().fit_transform(super().transform(X).toarray())


class Shifted(PCA):
    """PCA's own fit_transform would bypass this."""

    def transform(self, X):
        return super().transform(X) + 5


class TooWide(Spy):
    def transform(self, X):
        return X


def run(reducers, *overrides, dims=2, **arguments):
    CALLS.clear()
    return compare(X, Y, reducers, dims, seeds=0, overrides=["weighting=count", *overrides], **arguments)


def records(study):
    return {record.cell.reducer.name: record for record in study._study.contents().records}


@pytest.mark.parametrize("protocol", ["strict", "holdout"])
def test_no_call_gets_both_training_and_held_out_rows(protocol):
    run(Spy(), f"protocol={protocol}")
    for call, _, rows in CALLS:
        if call == "fit":
            train = set(rows)
        assert set(rows) == train or not set(rows) & train
    assert len(train) < 60


@pytest.mark.parametrize(
    "reducer",
    [NMF(2, init="nndsvda"), PLSRegression(2), make_pipeline(TargetEncoder(cv=StratifiedKFold(3)), ExactSVD(2))],
    ids=["NMF", "PLS", "cross-fitted"],
)
@pytest.mark.filterwarnings("ignore")
def test_the_training_rows_get_what_fit_transform_gives(reducer):
    expected = np.zeros(60)
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, Y):
        features = reducer.fit_transform(X[train].astype(float), Y[train])
        features = features[0] if isinstance(features, tuple) else features
        classifier = make_pipeline(StandardScaler(), LogisticRegression()).fit(features, Y[train])
        expected[test] = classifier.predict_proba(reducer.transform(X[test].astype(float)))[:, 1]
    np.testing.assert_allclose(run(reducer).predictions()["score_1"], expected, atol=1e-4)


def test_an_inherited_fit_transform_does_not_bypass_a_subclass():
    study = run({"shifted": Shifted(), "plain": PCA()})
    np.testing.assert_allclose(*(study.predictions(reducer=name)["score_1"] for name in ("shifted", "plain")), 1e-4)


def test_features_that_depend_on_the_batch_are_flagged():
    study = run([FitsInTransform(), CentresEachBatch(), Spy(), "svd", "fuzzy_neighbours", "fc_lsq", "lda", "nmf"])
    flagged = {name for name, record in records(study).items() if record.diagnostics().get("depends_on_batch")}
    assert flagged == {"FitsInTransform", "CentresEachBatch"}
    assert flagged == {name for name, record in records(study).items() if "BatchWarning" in record.warnings}


def test_more_features_than_dim_give_a_warning():
    search = GridSearchCV(make_pipeline(TruncatedSVD(), LogisticRegression()), {"truncatedsvd__n_components": [6, 7]})
    study = run([TooWide(), search, "svd", "fisher"])
    assert {name for name, own in records(study).items() if "WidthWarning" in own.warnings} == {
        "TooWide",
        "GridSearchCV",
    }


def test_only_a_reducer_that_got_no_labels_counts_as_unsupervised():
    declared = Spy()
    declared._supervised_ = False
    assert records(run(declared))["Spy"].uses_labels is False
    assert not any(had_labels for _, had_labels, _ in CALLS)
    supervised = [SelectKBest(f_classif), PLSRegression(), CCA(), PLSSVD()]
    study = run([Spy(), TruncatedSVD(), make_pipeline(Normalizer(), NMF()), *supervised], dims=1)
    assert all(had_labels for call, had_labels, _ in CALLS if call == "fit")
    expected = {"Spy": None, "TruncatedSVD": False, "Normalizer + NMF": False}
    expected |= {type(reducer).__name__: True for reducer in supervised}
    assert {name: record.uses_labels for name, record in records(study).items()} == expected


def test_each_of_scikit_learns_transformers_gets_the_labels_if_and_only_if_it_needs_them():
    def fits(estimator, y):
        try:
            with warnings.catch_warnings(action="ignore"):
                return estimator.fit(X[:, :6] + 1.0, y) is not None
        except (TypeError, ValueError, AttributeError):
            return False

    checked = 0
    for name, cls in all_estimators("transformer"):
        is_slow = name == "TSNE" or name.endswith(("DictionaryLearning", "SparsePCA"))
        if not is_slow and _can_build(cls) and fits(cls(), Y):
            checked += 1
            assert method_of(given_choice("reducer", name, cls())).uses_labels is not fits(cls(), None), name
    assert checked > 40


def _can_build(cls):
    try:
        return cls() is not None
    except TypeError:
        return False


@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_a_column_of_rounding_noise_is_not_scaled_up(precision):
    rng = np.random.default_rng(0)
    noise = np.finfo(precision).eps * rng.normal(size=50)
    train = np.column_stack([rng.normal(size=50), noise, 0.3 + noise]).astype(precision).astype(float)
    standardized = Standardizer().fit(train).transform([[train[:, 0].mean() + train[:, 0].std(), 0.5, 0.8]])
    np.testing.assert_allclose(standardized[0, :2], [1, 0], atol=1e-9)
    assert abs(standardized[0, 2]) < 1


def test_small_but_real_columns_are_still_standardised():
    rng = np.random.default_rng(0)
    for columns in (
        [1e18 * rng.random(50), rng.random(50)],
        1e-20 * rng.random((2, 50)),
        0.01 + 1e-12 * rng.random((2, 50)),
    ):
        np.testing.assert_allclose(Standardizer().fit_transform(np.transpose(columns)).std(axis=0), 1, rtol=1e-3)


def test_a_reducer_with_more_dims_than_the_training_rows_span_scores_as_without_them():
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    rows = rng.normal(size=(40, 60)) + 2 * y[:, None]
    study = compare(rows, y, PCA(svd_solver="full"), [31, 32], seeds=0)  # 32 centred rows span 31
    np.testing.assert_allclose(*(study.predictions(dim=dim)["score_1"] for dim in (31, 32)), atol=1e-6)
