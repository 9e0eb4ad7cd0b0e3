"""Against Weka 3.6.14's recorded answers; fixtures/weka/make_fixtures.py records them."""

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from replication import AdaBoostM1Classifier, ExactForestClassifier, FunctionalTreeClassifier
from replication.classifiers.forest import SklearnForest
from replication.classifiers.functional_tree import error_bound
from tests.helpers import FIXTURES

SETS = {path.stem: dict(np.load(path)) for path in sorted(FIXTURES.glob("weka/*.npz"))}


def held_out_labels(model, name):
    X, y, n = (SETS[name][key] for key in ("X", "y", "n_train"))
    return model.fit(X[:n], y[:n]).predict(X[n:])


@pytest.mark.parametrize("name", SETS)
def test_functional_tree_gives_wekas_labels(name):
    assert len(set(SETS[name]["functional_tree"])) > 1, "a constant answer would prove nothing"
    np.testing.assert_array_equal(held_out_labels(FunctionalTreeClassifier(), name), SETS[name]["functional_tree"])


@pytest.mark.parametrize("name", SETS)
def test_adaboost_gives_wekas_labels(name):
    np.testing.assert_array_equal(held_out_labels(AdaBoostM1Classifier(), name), SETS[name]["adaboost"])


@pytest.mark.parametrize("name", ["squeezed", "ties", "sample_svd"])
def test_adaboost_is_scikit_learns_for_two_classes(name):
    samme = AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=1, criterion="entropy"), n_estimators=10, random_state=0
    )
    expected = held_out_labels(make_pipeline(StandardScaler(), samme), name)
    np.testing.assert_array_equal(held_out_labels(AdaBoostM1Classifier(), name), expected)


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("forest", [ExactForestClassifier, SklearnForest])
def test_forests_differ_from_weka_as_much_as_weka_from_itself(name, forest):
    theirs = SETS[name]["random_forest"]
    ours = np.array([held_out_labels(make_pipeline(StandardScaler(), forest(random_state=s)), name) for s in range(3)])
    among_weka = [(a != b).mean() for i, a in enumerate(theirs) for b in theirs[:i]]
    assert (ours[:, None] != theirs).mean() <= np.mean(among_weka) + 2 * np.std(among_weka)


def test_error_bounds_by_hand():
    assert error_bound(0, 2, 0.1) == pytest.approx(1 - 0.1**0.5)
    assert error_bound(5, 5, 0.1) == 1
    bound = error_bound(10, 100, 0.1)  # the rate from which 10.5 errors lie 1.28 deviations below
    assert (bound - 0.105) / np.sqrt(bound * (1 - bound) / 100) == pytest.approx(1.2815516)
