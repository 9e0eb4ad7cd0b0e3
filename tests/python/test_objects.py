"""An object's score is its own: it never comes from another object's cells or cached features."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_selection import SelectKBest, chi2, f_classif
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer
from sklearn.random_projection import GaussianRandomProjection

from fuzzylash import compare
from replication.experiment.methods.objects import given_choice
from tests.helpers import documents

pytestmark = pytest.mark.usefixtures("folder", "composed_once")
TEXTS, LABELS = map(list, zip(*documents(), strict=True))
QUICK = {"dims": 3, "seeds": 0}
STATE = SimpleNamespace(cls=TruncatedSVD)


def wrapper(choose):
    class Wrapper(TransformerMixin, BaseEstimator):
        def fit(self, X, y=None):
            self.inner_ = choose()(3, random_state=0).fit(X)
            return self

        def transform(self, X):
            return self.inner_.transform(X)

    return Wrapper()


def losses(study, name):
    return study.results.query("reducer == @name")["log_loss"].tolist()


def test_two_objects_that_look_alike_are_two_methods():
    reducers = {"a": wrapper(lambda: TruncatedSVD), "b": wrapper(lambda: GaussianRandomProjection)}
    plain = {"plain a": TruncatedSVD(random_state=0), "plain b": GaussianRandomProjection(random_state=0)}
    study = compare(TEXTS, LABELS, reducers | plain, **QUICK)
    assert losses(study, "a") == losses(study, "plain a") != losses(study, "b") == losses(study, "plain b")


@pytest.mark.usefixtures("blank_figures", "no_mlflow")
def test_a_change_that_no_parameter_shows_gives_new_scores(monkeypatch, capsys):
    reducers = {"mine": wrapper(lambda: STATE.cls), "library": GaussianRandomProjection(random_state=0)}
    before = compare(TEXTS, LABELS, reducers, output="study", **QUICK)
    monkeypatch.setattr(STATE, "cls", GaussianRandomProjection)
    after = compare(TEXTS, LABELS, reducers, output="study", **QUICK)
    assert losses(before, "mine") != losses(after, "mine") == losses(after, "library")
    assert "1 already done, 1 to run" in capsys.readouterr().err


def identity(estimator):
    choice = given_choice("reducer", "it", estimator)
    return choice.settings, choice.source


def search(**options):
    return GridSearchCV(LogisticRegression(), {"C": np.array([0.1, 1.0])}, **options)


@pytest.mark.parametrize(
    "estimator",
    [TruncatedSVD(), make_pipeline(Normalizer(), SelectKBest(chi2)), search(scoring="f1", cv=KFold(3))],
    ids=["one", "a pipeline", "a search"],
)
def test_library_estimators_with_plain_parameters_keep_their_identity(estimator):
    assert identity(estimator) == identity(estimator) != identity(SelectKBest(f_classif))


@pytest.mark.parametrize(
    "estimator",
    [
        wrapper(lambda: TruncatedSVD),
        search(scoring=make_scorer(f1_score)),
        GridSearchCV(make_pipeline(Normalizer()), {"normalizer": [wrapper(lambda: TruncatedSVD)]}),
        FunctionTransformer(lambda X: X),
        FunctionTransformer(partial(np.clip, min=0)),
        FunctionTransformer(Normalizer().transform),
        FunctionTransformer(np.dot, kw_args={"b": np.eye(3)}),
        FrozenEstimator(TruncatedSVD(1).fit(np.eye(3))),
        TruncatedSVD(random_state=np.random.RandomState(0)),
    ],
    ids=["class", "scorer", "candidate", "lambda", "partial", "bound method", "matrix", "fitted", "generator"],
)
def test_any_other_object_is_computed_again(estimator):
    assert identity(estimator)[1] != identity(estimator)[1]
