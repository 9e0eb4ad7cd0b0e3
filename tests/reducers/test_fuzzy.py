import csv
import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmread
from scipy.special import softmax
from skfuzzy.cluster import cmeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from replication import CollapseWarning, FuzzySphericalKMeans, SphericalKMeans, critical_fuzzifiers
from replication.reducers.collapse import automatic_fuzzifier
from tests.helpers import FIXTURES

pytestmark = pytest.mark.filterwarnings("ignore")
R = FIXTURES / "skmeans"
COUNTS = sparse.csr_array(mmread(R / "counts.mtx"), dtype=float)
UNIT = normalize(COUNTS.toarray())


def dense_memberships(prototypes, m):
    shares = (1 - UNIT @ prototypes.T) ** (-1 / (m - 1))
    return shares / shares.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    "case", list(csv.DictReader((R / "cases.csv").read_text().splitlines())), ids=lambda c: c["file"]
)
def test_matches_r(case):
    start = COUNTS[[int(row) for row in case["start_rows"].split()]].toarray()
    model = FuzzySphericalKMeans(int(case["k"]), float(case["fuzzifier"]), init=start)
    memberships = model.fit_transform(COUNTS)
    assert model.n_iter_ == int(case["iterations"])
    assert model.objective_ == pytest.approx(float(case["objective"]), abs=1e-8)
    np.testing.assert_allclose(memberships, np.loadtxt(R / case["file"], delimiter=","), atol=1e-9, rtol=0)


@pytest.mark.parametrize("m", [1.2, 1.5, 2.0])
def test_one_step_matches_scikit_fuzzy(m):
    def metric(a, b):
        return np.sqrt(1 - a @ b / np.linalg.norm(a) / np.linalg.norm(b))

    start = normalize(np.random.default_rng(0).random((4, 300)))
    expected = cmeans(UNIT.T, 4, m, 0, 1, metric=metric, init=dense_memberships(start, m).T)[1].T
    found = FuzzySphericalKMeans(4, m, max_iter=2, init=start).fit_transform(COUNTS)
    np.testing.assert_allclose(found, expected, atol=1e-12, rtol=0)


@pytest.mark.parametrize("seed", range(6))
def test_memberships_ignore_threads_row_scale_and_empty_documents(seed):
    rng = np.random.default_rng(seed)
    m = [1.0001, 1.05, 1.5, 2.0, 3.0, "auto"][seed]
    alone = FuzzySphericalKMeans(5, m, random_state=seed).fit_transform(COUNTS)
    np.testing.assert_allclose(alone.sum(axis=1), 1)
    np.testing.assert_array_equal(FuzzySphericalKMeans(5, m, random_state=seed, n_jobs=3).fit_transform(COUNTS), alone)
    padded = sparse.vstack([sparse.csr_array((1, 300)), sparse.diags_array(2.0 ** rng.integers(-5, 5, 200)) @ COUNTS])
    found = FuzzySphericalKMeans(5, m, random_state=seed).fit_transform(padded)
    np.testing.assert_allclose(found, np.vstack([np.full(5, 0.2), alone]), atol=1e-9)


def test_the_objective_never_rises_and_more_starts_never_hurt():
    objectives = [FuzzySphericalKMeans(6, 1.1, n, 0, random_state=0).fit(COUNTS).objective_ for n in range(1, 12)]
    assert (np.diff(objectives) < 0).all()
    one, many = (FuzzySphericalKMeans(6, 1.02, random_state=0, n_init=n).fit(COUNTS).objective_ for n in (1, 8))
    assert many < one


def test_an_absolute_tolerance_is_stricter_here():
    relative, absolute = (FuzzySphericalKMeans(6, random_state=0, stop=s).fit(COUNTS) for s in ("relative", "absolute"))
    assert absolute.n_iter_ > relative.n_iter_


def test_a_document_on_two_prototypes_shares_itself_equally():
    model = FuzzySphericalKMeans(3, max_iter=1, init=np.array([[1.0, 0], [1, 0], [0, 1]]))
    np.testing.assert_array_equal(model.fit_transform(np.eye(2)), [[0.5, 0.5, 0], [0, 0, 1]])


def test_least_squares_output_solves_least_squares():
    model = FuzzySphericalKMeans(5, "auto", random_state=0, output="least_squares").fit(COUNTS)
    np.testing.assert_allclose(model.transform(COUNTS), np.linalg.lstsq(model.components_.T, UNIT.T)[0].T, atol=1e-10)


def test_hard_prototypes_are_the_mean_directions_of_their_documents():
    model = SphericalKMeans(4, tol=1e-14, random_state=0)
    nearest = model.fit_transform(COUNTS).argmax(axis=1)
    np.testing.assert_allclose(
        model.components_, normalize([UNIT[nearest == j].sum(axis=0) for j in range(4)]), atol=1e-12
    )


def test_warnings_name_the_threshold_and_the_remedy():
    threshold = critical_fuzzifiers(COUNTS, 6)[-1]
    with pytest.warns(CollapseWarning, match=f"1 of 6 distinct.*{threshold:.4g}.*auto"):
        FuzzySphericalKMeans(6, 3.0, tol=1e-12, random_state=0).fit(COUNTS)
    with pytest.warns(ConvergenceWarning, match="2 iterations"):
        FuzzySphericalKMeans(6, max_iter=2, random_state=0).fit(COUNTS)
    assert FuzzySphericalKMeans(6, "auto", random_state=0).fit(COUNTS).n_distinct_ == 6


@pytest.mark.parametrize("r", [0, 1, 4])
def test_thresholds_match_finite_differences(r):
    """At m_r, the r-th largest eigenvalue of one round's Jacobian, for two prototypes drawn apart, is 1."""
    m, mean, step = critical_fuzzifiers(COUNTS, 5)[r], normalize([UNIT.sum(axis=0)])[0], 1e-6

    def gap_after_a_round(direction):
        start = normalize([mean + step * direction, mean - step * direction])
        moved = normalize((dense_memberships(start, m) ** m).T @ UNIT)
        return (moved[0] - moved[1]) / (2 * step)

    jacobian = np.array([gap_after_a_round(direction) for direction in np.eye(300)])
    assert np.sort(np.linalg.eigvals(jacobian).real)[::-1][r] == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("X", "k", "expected"),
    [
        ([[1, 0], [-1, 0], [0, 1], [0, -1]], 2, 2.0),  # no mean direction
        ([[1, 1], [2, 2], [3, 3]], 2, 2.0),  # every document is the mean direction
        ([[1, 0], [0, 1], [1, 1]], 3, 2.0),  # the only eigenvalue is above 1
    ],
)
def test_the_rule_has_an_answer_for_degenerate_data(X, k, expected):
    assert automatic_fuzzifier(critical_fuzzifiers(np.array(X, float), k)) == expected


def test_past_the_rank_the_last_threshold_is_used():
    X = np.random.default_rng(0).random((300, 8)) ** 3
    thresholds = critical_fuzzifiers(X, 12)
    assert (thresholds[7:] == 1).all()
    assert 1 < automatic_fuzzifier(thresholds) == thresholds[6] < 2


@pytest.mark.parametrize(
    "bad", [{"fuzzifier": 1}, {"fuzzifier": "best"}, {"n_components": 201}, {"init": np.ones((2, 5))}, {"output": "x"}]
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        FuzzySphericalKMeans(**bad).fit(COUNTS)


def test_on_a_large_matrix_the_thresholds_wait_until_they_are_read_or_stored(monkeypatch):
    calls = []
    monkeypatch.setattr("replication.reducers.fuzzy._QUICK_ADVICE", 0)
    monkeypatch.setattr(
        "replication.reducers.fuzzy.critical_fuzzifiers", lambda *a: calls.append(1) or critical_fuzzifiers(*a)
    )
    model = FuzzySphericalKMeans(6, 3.0, tol=1e-12, random_state=0)
    with pytest.warns(CollapseWarning, match=r"critical_fuzzifiers_\[-1\].*auto"):
        model.fit(COUNTS).transform(COUNTS)
    assert not calls
    stored = pickle.loads(pickle.dumps(model))
    assert not any(map(sparse.issparse, vars(stored).values()))
    np.testing.assert_allclose(stored.critical_fuzzifiers_, critical_fuzzifiers(COUNTS, 6))
    np.testing.assert_allclose(model.fit(COUNTS[:90]).critical_fuzzifiers_, critical_fuzzifiers(COUNTS[:90], 6))
    assert model.set_params(fuzzifier=1.01).fit(COUNTS).critical_fuzzifiers_ is None


@pytest.mark.parametrize("m", [1.0005, 1.01, 1.3, 1.9, 7.0])
def test_memberships_are_exact_to_rounding_at_any_fuzzifier(m):
    # Not from documents: near a prototype, 1 − cosine loses its digits in the oracle too.
    model = FuzzySphericalKMeans(9, m, max_iter=3, init=UNIT[:180].reshape(9, 20, -1).sum(axis=1)).fit(COUNTS)
    expected = softmax(np.log(1 - UNIT @ model.components_.T) / (1 - m), axis=1)
    np.testing.assert_allclose(model.transform(COUNTS), expected, rtol=1e-13 / min(m - 1, 1), atol=1e-290)
