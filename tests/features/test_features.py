import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from replication.experiment.methods.building import build
from replication.features.scaling import Standardizer
from replication.features.tm import TmTokenizer
from replication.features.tokens import Tokenizer, count_terms

COUNTS = np.array([[2.0, 1, 0], [0, 1, 3], [2, 2, 0], [0, 0, 0]])
LN2, LN3, LN4 = np.log([2, 3, 4])
SUBLINEAR = np.array([(1 + LN2) * (1 + np.log(5 / 3)), 1 + np.log(5 / 4), 0])
FIRST_ROW = {
    "count": [2, 1, 0],
    "binary": [1, 1, 0],
    "tfidf": [2 / 3 * np.log(4 / 2), 1 / 3 * np.log(4 / 3), 0],
    "tfidf_sublinear": SUBLINEAR / np.linalg.norm(SUBLINEAR),
    "log_entropy": [LN3 * (1 - LN2 / LN4), LN2 * (1 - 1.5 * LN2 / LN4), 0],
    "gfidf": [2 * 4 / 2, 1 * 4 / 3, 0],
    "normal": [2 / np.sqrt(8), 1 / np.sqrt(6), 0],
}


@pytest.mark.parametrize("name", FIRST_ROW)
def test_weights_by_hand(name, plan):
    weighting = build(plan(f"weighting={name}")[0].weighting)
    weights = weighting.fit(sparse.csr_array(COUNTS)).transform(sparse.csr_array(COUNTS)).toarray()
    np.testing.assert_allclose(weights[0], FIRST_ROW[name])
    assert not weights[3].any()


@pytest.mark.parametrize(
    ("tokenizer", "text", "tokens"),
    [
        (Tokenizer(), "The U.S. sold 20mln TONNES of wheat_flour", ["sold", "mln", "tonnes", "wheat", "flour"]),
        (Tokenizer(keep_stop_words=True, stem=True), "the running ponies", ["the", "run", "poni"]),
        (Tokenizer(), "Cafe\u0301 CAFÉ Привет", ["café", "café", "привет"]),
        (Tokenizer(), "हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        (Tokenizer(), "ok东京大学，好", ["ok", "东京", "京大", "大学", "好"]),
    ],
)
def test_tokens(tokenizer, text, tokens):
    assert tokenizer(text) == tokens


def test_sklearn_tokens_are_scikit_learns(plan):
    texts = ["It's 10/10, a naïve_b film<br />the END ½½", "東京 x2 the the"]
    counts, terms = count_terms(texts, build(plan("tokens=sklearn")[0].tokens))
    expected = CountVectorizer().fit(texts)
    assert terms == expected.get_feature_names_out().tolist()
    np.testing.assert_array_equal(counts.toarray(), expected.transform(texts).toarray())


def test_character_grams_are_scikit_learns_and_words_keep_stop_words(plan):
    texts = ["Not  a NAÏVE film,\treally", "東京大学 is big"]
    counts, terms = count_terms(texts, build(plan("tokens=characters")[0].tokens))
    expected = CountVectorizer(analyzer="char_wb", ngram_range=(2, 4)).fit(texts)
    assert terms == expected.get_feature_names_out().tolist()
    np.testing.assert_array_equal(counts.toarray(), expected.transform(texts).toarray())
    assert build(plan("tokens=words")[0].tokens)("It is NOT good") == ["it", "is", "not", "good"]


def test_standardising_saves_nearly_uniform_columns_and_keeps_sparse_ratios():
    squeezed = 0.1 + 1e-10 * np.array([[-1.0], [1.0]])
    np.testing.assert_allclose(Standardizer().fit_transform(squeezed).astype(np.float32), [[-1], [1]], rtol=1e-5)
    np.testing.assert_allclose(Standardizer().fit_transform(sparse.csr_array([[3.0, 4]])).toarray(), [[6, 8]])


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        (
            "The U.S. didn't buy 1,500 tonnes of anti-viral wheat; it's the (the) end.",
            "antiviral buy end the tonnes wheat",
        ),
        ("HIV-1 and p24: $30 mln + 5% <ABC> co/op they're THEY, were were. Their", "abc coop hiv mln they were"),
        ("a1b2c3 x-y  tab\tline\nbreak 'quoted' cannot can under_score", "abc break can line quoted tab underscore"),
    ],
)
def test_tm_tokens_are_those_of_r(text, terms):
    """From termFreq of tm 0.7-18, with stopwords, removeNumbers and removePunctuation in that order."""
    assert sorted(TmTokenizer()(text)) == terms.split()
