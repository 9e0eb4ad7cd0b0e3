"""The quantisers by themselves. tests/experiment/test_bytes.py has them in a sweep."""

import numpy as np
import pytest
from sklearn.base import clone

from replication.quantisers.from_faiss import OptimisedProductQuantiser, ProductQuantiser, RaBitQuantiser
from replication.quantisers.scalar import HalfPrecision, SignQuantiser, UniformQuantiser

# Each with the bytes that it takes for 1, 13 and 16 features.
OURS = [
    (HalfPrecision(), [2, 26, 32]),
    (UniformQuantiser(8), [1, 13, 16]),
    (UniformQuantiser(4), [1, 7, 8]),
    (SignQuantiser(), [1, 2, 2]),
]
OF_FAISS = [(ProductQuantiser(1), [1, 1, 1]), (RaBitQuantiser(), [9, 10, 10])]


def vectors(rows=200, width=13, seed=0):
    return (np.random.default_rng(seed).normal(size=(rows, width)) + 3).astype(np.float32)


def through(quantiser, X):
    return quantiser.decode(quantiser.encode(X))


def error(quantiser, X):
    return np.mean((through(quantiser, X) - X) ** 2)


@pytest.fixture
def faiss():
    return pytest.importorskip("faiss")


@pytest.fixture(params=[*OURS, *(pytest.param(own, marks=pytest.mark.extra) for own in OF_FAISS)], ids=str)
def each(request):
    if request.param in OF_FAISS:
        pytest.importorskip("faiss")
    return clone(request.param[0]), request.param[1]


def test_codes_have_the_stated_bytes_at_any_width(each):
    quantiser, sizes = each
    for width, size in zip([1, 13, 16], sizes, strict=True):
        codes = quantiser.fit(X := vectors(40, width)).encode(X)
        assert (codes.dtype, codes.shape, quantiser.code_size_) == (np.uint8, (40, size), size)
        assert quantiser.decode(codes).shape == X.shape
        assert np.allclose(through(quantiser, X[7:8]), quantiser.decode(codes)[7:8], atol=1e-5)
        with pytest.raises(ValueError, match=f"rows of {size} uint8"):
            quantiser.decode(codes[:, 1:])


@pytest.mark.filterwarnings("error")
def test_constant_columns_and_a_single_row_come_back(each):
    X = vectors(40) * (np.arange(13) > 5) + 2 * (np.arange(13) < 3)
    assert np.isfinite(through(each[0].fit(X), vectors(seed=1))).all()
    if not isinstance(each[0], RaBitQuantiser):  # whose rotation mixes the columns
        assert np.allclose(through(each[0], X)[:, :6], X[:, :6], rtol=2e-3)
    assert np.allclose(through(each[0].fit(X[:1]), X[:1]), X[:1], rtol=2e-3, atol=1e-5)


def test_float16_rounds_as_numpy_does_and_refuses_what_it_cannot_hold():
    quantiser = HalfPrecision().fit(X := vectors())
    assert np.array_equal(through(quantiser, X), X.astype(np.float16))
    with pytest.raises(ValueError, match="65,504"):
        quantiser.encode(X * 1e6)


def test_int8_is_within_half_a_step_and_clips_what_lies_outside():
    quantiser = UniformQuantiser(8).fit(X := vectors())
    assert (np.abs(through(quantiser, X) - X) <= np.ptp(X, axis=0) / 510 + 1e-6).all()
    assert np.allclose(through(quantiser, np.full((2, 13), [[-99], [99]])), [X.min(axis=0), X.max(axis=0)], atol=1e-5)


def test_on_normal_values_int4_and_sign_have_the_least_error_that_theory_allows():
    """Max (1960), "Quantizing for minimum distortion": 0.01154 for 16 even levels, and 1 − 2/π for two."""
    train, test = vectors(4000), vectors(4000, seed=1)
    assert error(UniformQuantiser(4).fit(train), test) == pytest.approx(0.01154, rel=0.06)
    assert error(SignQuantiser().fit(train), test) == pytest.approx(1 - 2 / np.pi, rel=0.03)


@pytest.mark.extra
@pytest.mark.parametrize("width", [13, 16])
def test_a_faiss_index_stores_the_same_codes_and_ranks_by_them(each, width, faiss):
    quantiser, X, queries = each[0].fit(vectors(300, width)), vectors(50, width, 1), vectors(5, width, 2)
    back = quantiser.decode(codes := quantiser.encode(X))
    is_rabitq = isinstance(quantiser, RaBitQuantiser)  # it has only one metric, and estimates that in its own way
    for metric in [faiss.METRIC_L2] if is_rabitq else [faiss.METRIC_L2, faiss.METRIC_INNER_PRODUCT]:
        index = quantiser.to_faiss(metric)
        assert np.array_equal(index.sa_encode(X), codes)
        assert np.allclose(index.sa_decode(codes), back, atol=1e-5)
        if not is_rabitq:
            index.add(X)
            exact = faiss.knn(queries, back, 5, metric)[0]
            assert np.allclose(index.search(queries, 5)[0], exact, rtol=1e-4)


@pytest.mark.extra
@pytest.mark.parametrize(
    ("quantiser", "factory"),
    [
        (UniformQuantiser(8), "SQ8"),
        (ProductQuantiser(4), "PQ4np"),
        (RaBitQuantiser(), "RR16,RaBitQ"),
        pytest.param(OptimisedProductQuantiser(4), "OPQ4_16,PQ4np", marks=pytest.mark.slow),
        pytest.param(OptimisedProductQuantiser(4, features_per_byte=1), "OPQ4_4,PQ4np", marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_the_error_on_new_vectors_is_that_of_plain_faiss(quantiser, factory, faiss):
    train, test = vectors(600, 16), vectors(2000, 16, 1)
    (plain := faiss.index_factory(16, factory)).train(train)
    assert quantiser.fit(train).code_size_ == plain.sa_code_size()
    expected = np.mean((plain.sa_decode(plain.sa_encode(test)) - test) ** 2)
    assert error(quantiser, test) == pytest.approx(expected, rel=0.1)


@pytest.mark.extra
@pytest.mark.usefixtures("faiss")
@pytest.mark.parametrize("kind", [ProductQuantiser, pytest.param(OptimisedProductQuantiser, marks=pytest.mark.slow)])
def test_product_quantisers_take_few_rows_an_odd_width_and_a_seed(kind):
    quantiser = kind(3).fit(X := vectors(30, 7))
    assert quantiser.encode(X).shape == (30, 3)
    assert error(quantiser, X) < 1e-4  # it memorises them, which is why no sweep scores a training row
    assert np.array_equal(kind(3).fit(X).index_, quantiser.index_)
    with pytest.raises(ValueError, match="n_bytes=8 exceeds n_features=7"):
        kind(8).fit(X)
