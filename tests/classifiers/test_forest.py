import numpy as np
import pytest
from scipy import sparse
from scipy.special import entr
from sklearn.datasets import make_classification
from statsmodels.stats.weightstats import ttost_ind

from replication import AdaBoostM1Classifier, ExactForestClassifier, FunctionalTreeClassifier
from replication.classifiers.base import count_entropy_table
from replication.classifiers.forest import SklearnForest
from replication.classifiers.forest_kernels import grow
from replication.classifiers.segments import index_columns
from replication.classifiers.sorting import sort_columns


def impurity(left, y, weights):
    sides = [np.bincount(y[side], weights[side]) for side in (left, ~left)]
    return sum(side.sum() * entr(side / side.sum()).sum() for side in sides if side.sum())


def least_impurity(X, y, weights):
    return min(impurity(column <= cut, y, weights) for column in X.T for cut in np.unique(column)[:-1])


def assert_every_split_is_the_best(X, y, n_classes, draws, seed):
    data = (*index_columns(X, y), y, np.argsort(y).astype(np.uint32), n_classes)
    column, threshold, link, starts, labels, shares = grow(*data, draws, 3, count_entropy_table(draws.sum()), seed)
    shares = sparse.csr_array((shares, labels, starts), (len(starts) - 1, n_classes)).toarray()
    pending = [(0, np.flatnonzero(draws))]
    while pending:
        node, rows = pending.pop()
        if column[node] < 0:
            np.testing.assert_allclose(
                shares[link[node]], np.bincount(y[rows], draws[rows], n_classes) / draws[rows].sum()
            )
            continue
        left = X[rows, column[node]] < threshold[node]
        assert impurity(left, y[rows], draws[rows]) == pytest.approx(least_impurity(X[rows], y[rows], draws[rows]))
        pending += [(link[node], rows[left]), (link[node] + 1, rows[~left])]


@pytest.mark.parametrize(("share", "times_drawn"), [(0.5, 1), (0.1, 2), (0.01, 1), (0.01, 255)])
def test_every_way_of_cutting_two_classes_finds_the_best_split(share, times_drawn):
    """Large and small nodes, with many and few rare rows. The last weights do not fit into sixteen bits."""
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 2000, (400, 3)).astype(float), (rng.random(400) < share).astype(np.int32)
    assert_every_split_is_the_best(X, y, 2, np.full(400, times_drawn, np.uint8), 0)


@pytest.mark.parametrize("seed", range(40))
def test_every_split_is_the_best_that_brute_force_finds(seed):
    rng = np.random.default_rng(seed)
    n, n_classes = rng.integers(10, 120), int(rng.choice([2, 2, 3, 5]))
    X, y = (
        rng.integers(0, rng.choice([3, 12, 500]), (n, 3)).astype(float),
        rng.integers(0, n_classes, n).astype(np.int32),
    )
    draws = rng.integers(0, 4, n).astype(np.uint8)
    assert_every_split_is_the_best(X, y, n_classes, draws, seed)
    stump = AdaBoostM1Classifier(1).fit(X, y)
    left = X[:, stump.columns_[0]] <= stump.thresholds_[0]
    assert impurity(left, y, np.ones(n)) == pytest.approx(least_impurity(X, y, np.ones(n)))


@pytest.mark.parametrize("seed", range(10))
def test_a_stump_that_skips_weak_cuts_is_the_best_in_every_round(seed):
    X, y = make_classification(150, 6, n_informative=3, n_classes=2 + seed % 2, flip_y=0.1, random_state=seed)
    model, weights = AdaBoostM1Classifier(4).fit(X, y), np.ones(len(y))
    for column, threshold, shares, vote in zip(
        model.columns_, model.thresholds_, model.shares_, model.votes_, strict=True
    ):
        left = X[:, column] <= threshold
        assert impurity(left, y, weights) == pytest.approx(least_impurity(X, y, weights))
        weights[shares.argmax(axis=1)[(~left).astype(int)] != y] *= np.exp(vote)


@pytest.mark.slow
def test_a_column_may_have_more_segments_than_sixteen_bits_can_number():
    y = np.r_[np.arange(70_000) % 2, np.zeros(5000)].astype(np.int32)
    data = (*index_columns(np.arange(len(y), dtype=float)[:, None], y), y, np.argsort(y).astype(np.uint32), 2)
    draws = np.zeros(len(y), np.uint8)
    draws[69_900:] = 1
    _, threshold, *_ = grow(*data, draws, 1, count_entropy_table(len(y)), 0)
    assert threshold[0] == 69_999.5


@pytest.mark.parametrize(("n_classes", "weights"), [(2, [0.93]), (2, None), (5, None)])
def test_accuracy_and_tree_size_are_equivalent_to_scikit_learns(n_classes, weights):
    """Two one-sided tests: within a point of accuracy and 3% of the nodes, which fewer candidate columns are not."""
    X, y = make_classification(4600, 12, n_informative=6, n_classes=n_classes, weights=weights, random_state=0)

    def accuracies_and_sizes(forest, **settings):
        fitted = [forest(25, random_state=seed, **settings).fit(X[:600], y[:600]) for seed in range(16)]
        sizes = [getattr(f, "node_counts_", None) for f in fitted]
        if forest is SklearnForest:
            sizes = [[tree.tree_.node_count for tree in f.forest_] for f in fitted]
        return np.array([f.score(X[600:], y[600:]) for f in fitted]), np.concatenate(sizes)

    accuracy, sizes = accuracies_and_sizes(SklearnForest)
    our_accuracy, our_sizes = accuracies_and_sizes(ExactForestClassifier)
    margin = 0.03 * sizes.mean()
    assert ttost_ind(our_accuracy, accuracy, -0.01, 0.01)[0] < 0.05
    assert ttost_ind(our_sizes, sizes, -margin, margin)[0] < 0.05
    assert ttost_ind(accuracies_and_sizes(ExactForestClassifier, max_features=3)[1], sizes, -margin, margin)[0] > 0.05


def test_threads_change_nothing():
    X, y = make_classification(300, random_state=0)
    one, three = (ExactForestClassifier(20, random_state=0, n_jobs=j).fit(X, y).predict_proba(X) for j in (1, 3))
    np.testing.assert_array_equal(one, three)


def test_many_rows_and_many_classes():
    X = np.random.default_rng(0).permutation(70_000)[:, None].astype(float)
    y = X[:, 0] // 200
    centres = np.arange(350)[:, None] * 200.0 + 100
    np.testing.assert_array_equal(ExactForestClassifier(2, random_state=0).fit(X, y).predict(centres), np.arange(350))


@pytest.mark.parametrize("model", [ExactForestClassifier(5, random_state=0), AdaBoostM1Classifier()], ids=str)
def test_adjacent_doubles_are_told_apart(model):
    for low in (0.25, np.nextafter(0.25, 1)):
        X, y = np.array([[low], [np.nextafter(low, 1)]] * 20), np.array([0, 1] * 20)
        assert model.fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(
    "model", [ExactForestClassifier(random_state=0), AdaBoostM1Classifier(), FunctionalTreeClassifier()], ids=str
)
def test_constant_features_give_the_majority(model):
    assert set(model.fit(np.ones((60, 2)), ["a"] * 20 + ["b"] * 40).predict(np.eye(2))) == {"b"}


def test_a_forest_of_many_classes_stores_only_those_in_each_leaf():
    X, y = np.random.default_rng(0).random((1800, 5)), np.arange(1800) % 900
    [tree] = ExactForestClassifier(1, random_state=0).fit(X, y).trees_
    assert sum(array.nbytes for array in tree) < 100 * len(X)


def test_a_forest_with_the_dense_leaves_of_format_1_predicts():
    forest = ExactForestClassifier(1).fit([[0], [1], [2]], ["a", "b", "c"])
    nodes = np.array([0, -1, -1], np.int32), np.array([0.5, 0, 0]), np.array([1, 0, 1], np.int32)
    forest.trees_ = [(*nodes, np.array([[0.25, 0, 0.75], [0, 1, 0]]))]
    assert forest.predict_proba([[0], [1]]).tolist() == [[0.25, 0, 0.75], [0, 1, 0]]


@pytest.mark.parametrize("n", [1, 2, 63, 64, 65, 3000])
def test_columns_are_sorted_as_numpy_sorts_them(n):
    rng = np.random.default_rng(n)
    nearly_equal = np.where(rng.random(n) < 0.05, rng.normal(size=n), 0.01 + 1e-15 * rng.normal(size=n))
    extremes = rng.choice([-1e308, -5e-324, -0.0, 0.0, 5e-324, 1e308], n)
    X = np.column_stack([rng.standard_cauchy(n), rng.integers(-3, 3, n), np.ones(n), nearly_equal, extremes])
    order, values = sort_columns(X)
    np.testing.assert_array_equal(values, np.sort(X.T))
    np.testing.assert_array_equal(np.take_along_axis(X.T, order, 1), values)
    assert (np.sort(order) == np.arange(n)).all()
    np.testing.assert_array_equal(order[:-1], X.T[:-1].argsort(kind="stable"))  # in the last, -0.0 may precede 0.0
