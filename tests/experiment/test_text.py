"""Reducers that read the documents, and frozen encoders."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from replication import load_predictions, load_results, load_tables
from replication.errors import InputError
from tests.helpers import documents, import_mlflow, write_csv

TEXTS, LABELS = map(list, zip(*documents(), strict=True))
READER = """
_target_: sklearn.pipeline.make_pipeline
_input_: text
_args_:
  - {_target_: sklearn.feature_extraction.text.TfidfVectorizer, token_pattern: '[^ ]+'}
  - {_target_: sklearn.decomposition.TruncatedSVD, n_components: '${dim}'}
"""
ENCODER = """
import numpy as np
class Letters:
    def encode(self, texts):
        with open("calls", "a") as log:
            print(len(texts), file=log)
        return np.array([[text.count("w" + letter) - 1.25 for letter in "abcdef"] for text in texts])
"""


def plain_scores(*steps, inputs=TEXTS):
    pipeline = make_pipeline(*steps, StandardScaler(), LogisticRegression())
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_predict(pipeline, inputs, LABELS, cv=folds, method="predict_proba")[:, 1]


@pytest.fixture
def methods(mine):
    mine("reducer/reader.yaml", READER)
    mine("letters_encoder.py", ENCODER)
    mine("tokens/small.yaml", "_target_: letters_encoder.Letters")


def test_a_text_method_is_fitted_on_each_training_fold_and_ranked_with_the_rest(methods, fill):
    assert not fill("reducer=reader,svd", "weighting=count,tfidf").failures
    ours, svd = (load_predictions("study", reducer=name, weighting="tfidf") for name in ("reader", "svd"))
    expected = plain_scores(TfidfVectorizer(), TruncatedSVD(3, random_state=0))
    np.testing.assert_allclose(ours["score_spam"], expected, atol=1e-5)
    assert ours["fold"].tolist() == svd["fold"].tolist()
    tables = load_tables("study")
    assert sorted(tables["ranking_1"]["reducer"]) == ["SVD", "SVD", "reader"]
    assert set(tables["top_terms"].query("method == 'reader'")["words"].iloc[0].split(", ")) < set(
        " ".join(TEXTS).split()
    )
    assert len(list(Path("study/cache").glob("features-*"))) == 3 * 5  # the weighting does not reach it


def test_a_text_method_needs_none_of_our_tokens(methods, fill):
    write_csv("corpus.csv", [(f"{i % 2} {10 + i % 7} {20 + i % 3}", i % 2) for i in range(40)])
    fill("reducer=reader", "dim=10", "dataset.text=text")  # the full rank
    assert load_results("study")["accuracy"].mean() == 1


def test_an_encoder_runs_once_and_feeds_any_reducer(methods, fill):
    outcome = fill("experiment=compare", "tokens=small,words", "reducer=none,pca,fc_auto", "dim=2,10", "seed=0,1")
    assert not outcome.failures
    assert Path("calls").read_text() == "60\n"
    results = load_results("study")
    assert set(results.query("tokens == 'small'")["dim"]) == {0, 2, 6}
    assert set(results.query("tokens == 'words'")["dim"]) == {0, 2, 10}
    embedded = __import__("letters_encoder").Letters().encode(TEXTS)
    ours = load_predictions("study", tokens="small", reducer="pca", dim=2)
    np.testing.assert_allclose(ours["score_spam"], plain_scores(PCA(2), inputs=embedded), atol=1e-5)


@pytest.mark.parametrize("setting", ["reducer=reader", "tokens=small", "tokens=characters"])
def test_they_export_as_models_of_raw_text(setting, methods, command):
    keys = ["dataset=custom", "dataset.path=corpus.csv", "dim=4", setting]
    assert command("export", *keys, "--config-dir", "mine", "--format=npz").status == 0
    model = import_mlflow().sklearn.load_model("export/model")
    assert model.predict(TEXTS).tolist() == LABELS  # a forest recalls what it was trained on
    np.testing.assert_allclose(model.transform(TEXTS[7:9]), np.load("export/features.npz")["X"][7:9])


@pytest.mark.parametrize(
    ("group", "content", "more", "cause"),
    [
        ("tokens", "_target_: sklearn.feature_extraction.text.TfidfVectorizer", [], "vectorizer.*_input_: text"),
        ("tokens", "_target_: sklearn.feature_extraction.text.HashingVectorizer", [], "vectorizer.*_input_: text"),
        ("tokens", "_target_: builtins.object", [], "function from a text to its tokens"),
        ("tokens", "_target_: builtins.str", [], "could not encode the corpus: TypeError"),
        ("tokens", "_target_: letters_encoder.Letters", ["weighting=tfidf"], "negative values"),
        ("weighting", "_target_: sklearn.feature_extraction.text.TfidfVectorizer", [], "gets a matrix"),
        ("reducer", "_target_: sklearn.feature_extraction.text.TfidfVectorizer", [], "Put _input_: text"),
        ("reducer", "{_target_: replication.ExactSVD, _input_: texts}", [], "must be matrix or text"),
        ("reducer", READER, ["dataset.path=m.npz"], "this corpus is a matrix"),
    ],
    ids=range(9),
)
def test_a_misplaced_method_gets_a_message(group, content, more, cause, methods, mine, fill):
    np.savez("m.npz", X=np.eye(20), y=np.arange(20) % 2)
    mine(f"{group}/wrong.yaml", content)
    with pytest.raises(InputError, match=cause):
        fill(f"{group}=wrong", *more)
