from dataclasses import replace
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from replication import load_predictions, load_tables
from replication.analysis.scoring.classification import HeldOut
from replication.analysis.scoring.scorers import ClassificationScorer, fold_metrics
from replication.errors import InputError
from replication.experiment.methods.building import build
from replication.experiment.reduction import Reducer
from replication.experiment.running.batches import divide
from replication.experiment.shipped import CONF
from replication.tasks.classify import Predictions
from tests.helpers import documents, evaluate, write_csv

GROUPS = ("tokens", "reducer", "classifier", "protocol")
CHOICES = [f"{group}={path.stem}" for group in GROUPS for path in sorted(CONF.glob(f"{group}/*.yaml"))]
# UMAP has a test of its own. BM25 is for search, and truncation for embeddings.
CHOICES = [choice for choice in CHOICES if not choice.startswith(("reducer=umap", "reducer=bm25", "reducer=truncate"))]
NEEDS_EXTRA = pytest.mark.skipif(not find_spec("sentence_transformers"), reason="the extra 'embeddings' is missing")
CHOICES[CHOICES.index("tokens=minilm")] = pytest.param("tokens=minilm", marks=[pytest.mark.extra, NEEDS_EXTRA])


@pytest.mark.parametrize("choice", CHOICES)
def test_every_choice_learns_an_easy_corpus_and_predicts_each_held_out_document_once(choice, plan):
    write_csv("corpus.csv", documents(90, "abc", lean=40))
    overrides = ["dim=9", "folds=2", "classifier=logistic", choice]
    first, again = (evaluate(*plan(*overrides, cache=cache))[1] for cache in ("one", "two"))
    assert len(set(first.row)) == len(first.row) == {"protocol=holdout": 25, "protocol=train_test": 18}.get(choice, 90)
    np.testing.assert_array_equal(first.truth, first.row % 3)
    accuracy = np.mean(first.predicted == first.truth)
    if choice == "classifier=majority":
        assert accuracy == pytest.approx(1 / 3)
    else:
        assert accuracy > 0.75
    scores = first.decisions if first.scores is None else first.scores
    np.testing.assert_array_equal(scores.argmax(axis=1), first.predicted)
    if first.scores is not None:
        np.testing.assert_allclose(scores.sum(axis=1), 1, rtol=1e-6)
    np.testing.assert_equal(first.arrays(), again.arrays())


@pytest.mark.slow  # Numba compiles UMAP first
def test_umap_learns_an_easy_corpus(plan):
    write_csv("corpus.csv", documents(45, "abc", lean=40))
    cell, data, cache = plan("reducer=umap", "+reducer.n_epochs=20", "dim=3", "classifier=logistic", "protocol=holdout")
    predictions = evaluate(cell, data, cache)[1]
    assert np.mean(predictions.predicted == predictions.truth) > 0.75


def test_strict_equals_a_plain_scikit_learn_pipeline(plan):
    rows = [(f"{text} rare{'abcdefghij'[i % 10]}{'abcdef'[i // 10]}", y) for i, (text, y) in enumerate(documents())]
    write_csv("corpus.csv", rows)
    cell, data, cache = plan("reducer=pca", "dim=4", "weighting=tfidf_sublinear", "classifier=logistic", "seed=3")
    steps = (
        TfidfVectorizer(sublinear_tf=True, stop_words="english"),
        FunctionTransformer(lambda X: X.toarray()),
        PCA(4),
    )
    pipeline = make_pipeline(*steps, StandardScaler(), LogisticRegression())
    folds = StratifiedKFold(5, shuffle=True, random_state=3)
    expected = cross_val_predict(pipeline, [text for text, _ in rows], data.labels.y, cv=folds, method="predict_proba")
    predictions = evaluate(cell, data, cache)[1]
    np.testing.assert_allclose(predictions.scores, expected[predictions.row], atol=1e-5)


@pytest.mark.parametrize("reducer", ["svd", "scaled_svd", "pca", "fc15", "fc_auto", "chi2"])
def test_under_strict_nothing_fitted_depends_on_held_out_documents(reducer, plan):
    overrides = (f"reducer={reducer}", "dim=3", "weighting=tfidf", "tokens.min_documents=2")
    cell, data, cache = plan(*overrides)
    split = build(cell.protocol).splits(data.labels, 0)[0]
    train = split.train
    write_csv(
        "other.csv", [row if i in train else ("aardvark zebra waa waa", row[1]) for i, row in enumerate(documents())]
    )
    other_cell, other_data, _ = plan(*overrides, path="other.csv")
    assert "zebra" in other_data.terms
    (before, fit), (after, other_fit) = (
        Reducer(c, d).features(split, cache) for c, d in ((cell, data), (other_cell, other_data))
    )
    np.testing.assert_array_equal(before[train], after[train])
    assert fit.top_terms == other_fit.top_terms
    assert fit.fit["terms"] == other_fit.fit["terms"]
    if reducer != "chi2":  # the same change does show when the whole corpus is reduced
        whole = [Reducer(c, d).features(None, cache)[0][train] for c, d in ((cell, data), (other_cell, other_data))]
        assert not np.allclose(*whole)


def test_one_decomposition_serves_all_dims_classifiers_and_seeds_whatever_ran_before(plan):
    for overrides in (["dim=9"], ["dim=2", "classifier=adaboost"], ["dim=2", "seed=1"]):
        cell, data, cache = plan("protocol=paper", *overrides)
        shared = evaluate(cell, data, cache)
    assert len(list(cache.glob("features-*"))) == 1
    alone = evaluate(*plan("protocol=paper", *overrides, cache="other"))
    np.testing.assert_array_equal(shared[1].scores, alone[1].scores)


def test_identity_follows_content_and_settings_but_not_paths_or_threads(plan):
    def identity(*overrides, path="corpus.csv"):
        return plan("classifier=xgboost", *overrides, path=path)[0].id

    write_csv("moved.tsv", documents(), delimiter="\t")
    write_csv("edited.csv", [("new words", "ham"), *documents()[1:]])
    assert identity() == identity(path="moved.tsv") == identity("classifier.n_jobs=2", "output=elsewhere")
    changed = [identity(path="edited.csv"), *map(identity, ["seed=1", "folds=3", "decimals=4", "tokens.stem=true"])]
    assert len({identity(), *changed}) == 6


def test_groups_stay_in_one_fold_and_straddling_duplicates_are_counted(plan):
    rows = [(*row, i) for i, row in enumerate(documents(30))] * 2
    write_csv("corpus.csv", rows, ["text", "label", "pair"])
    (loose, predictions), (grouped, _) = (
        evaluate(*plan("classifier=majority", "dataset.group_repeats=false", *o)) for o in ([], ["dataset.group=pair"])
    )
    folds = predictions.fold[np.argsort(predictions.row)]
    assert loose.totals.straddling_duplicates == 2 * np.count_nonzero(folds[:30] != folds[30:]) > 0
    assert grouped.totals.straddling_duplicates == 0


def test_holdout_keeps_the_official_test_set(plan):
    cell, data, _ = plan("protocol=holdout")
    [split] = build(cell.protocol).splits(replace(data.labels, official_test=np.arange(60) >= 40), 0)
    assert split.held_out["test"].tolist() == list(range(40, 60))
    assert len(split.train) == 36
    assert sorted([*split.train, *split.held_out["validation"]]) == list(range(40))


@pytest.mark.parametrize("n_classes", [2, 4])
def test_metrics_are_scikit_learns(n_classes):
    truth, said = np.random.default_rng(0).integers(0, [[n_classes], [max(2, n_classes - 1)]], (2, 80))
    options = {"average": "binary" if n_classes == 2 else "macro", "zero_division": 0}
    expected = {
        name: getattr(metrics, f"{name}_score")(truth, said, **options) for name in ("f1", "precision", "recall")
    }
    expected |= {name: getattr(metrics, f"{name}_score")(truth, said) for name in ("accuracy", "balanced_accuracy")}
    expected["macro_f1"] = metrics.f1_score(truth, said, average="macro", zero_division=0)
    expected["mcc"] = metrics.matthews_corrcoef(truth, said)
    if n_classes == 2:
        expected |= {
            "tp": sum(truth & said),
            "fp": sum(said > truth),
            "fn": sum(said < truth),
            "tn": sum(truth + said == 0),
        }
    expected |= {"n_test": 80, "majority_rate": np.bincount(truth).max() / 80}
    assert ClassificationScorer().measure(
        HeldOut(Predictions(np.arange(80), np.zeros(80), truth, said), n_classes)
    ) == pytest.approx(expected)


def test_cross_entropy_is_scikit_learns(plan):
    record, predictions = evaluate(*plan("classifier=logistic"))
    first = predictions.take(predictions.fold == 0)
    expected = metrics.log_loss(first.truth, first.scores)
    assert fold_metrics(record, predictions.arrays())["0"]["log_loss"] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["dim=49"], "dim=49 is too large.*4\\d at most"),
        (["dim=0"], "dim must be a whole number"),
        (["folds=31"], "'ham' has 30 documents.*31 folds"),
        (["reducer=chi2", "protocol=paper"], "uses the labels"),
        (["reducer=fisher", "protocol=paper"], "uses the labels"),
        (["reducer=fc15", "reducer.fuzzifier=0.5"], "fuzzifier must be"),
        (["classifier=logistic", "classifier.C=-1"], "'C' parameter"),
        (["+reducer.colour=red"], "colour"),
        (["reducer._target_=absent.Method"], "No module named 'absent'"),
        (["tokens.pattern=zzz"], "vocabulary is empty"),
        (["tokens.min_documents=999"], "vocabulary of the training documents is empty"),
    ],
)
def test_the_plan_refuses_what_cannot_run(overrides, cause, plan):
    with pytest.raises(InputError, match=cause):
        plan(*overrides)


def test_cluster_jobs_never_part_cells_that_share_a_reduction(plan):
    grid = [(r, d, c) for r in ("svd", "fc2") for d in (2, 3) for c in ("logistic", "adaboost")]
    jobs = divide([plan(f"reducer={r}", f"dim={d}", f"classifier={c}")[0] for r, d, c in grid], 3)
    assert [[cell.reducer.name for cell in job] for job in jobs] == [["svd"] * 4, ["fc2"] * 4]


@pytest.mark.parametrize(("protocol", "fits"), [("paper", 1), ("strict", 15)])
def test_tasks_on_the_same_documents_share_a_reduction_that_sees_no_labels(protocol, fits, fill):
    write_csv("corpus.csv", documents(60, "abc"))
    fill("dataset.positive=a,b,c", f"protocol={protocol}")
    assert len(list(Path("study/cache").glob("features-*.npz"))) == fits
    fill("dataset.positive=c", f"protocol={protocol}", "output=alone")
    shared = load_predictions("study", **{"dataset.positive": "c"})
    assert shared.equals(load_predictions("alone"))


def test_prototypes_that_stay_on_their_documents_are_counted_and_explained(fill):
    """Nearly orthogonal documents: at k = 20 the others weigh 60/400 together, and at k = 2 they weigh 60/4."""
    rng, words = np.random.default_rng(0), ["".join(letters) for letters in product("bcdfghjk", repeat=3)]
    write_csv("corpus.csv", [(" ".join(rng.choice(words, 40)), i % 2) for i in range(60)])
    records = fill("reducer=fc2", "dim=2,20", "protocol=paper").records
    assert [record.diagnostics()["stuck_prototypes"] for record in records] == [0, 20]
    assert load_tables("study")["stuck_prototypes"]["dim"].tolist() == [20]
