"""Learning from few labels, and what a reducer sees of the unlabelled rows."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize

from replication import load_predictions, load_results
from tests.helpers import write_csv
from tests.spies import SpyReducer, blobs, numbered, run_on

pytestmark = pytest.mark.usefixtures("folder", "composed_once")
FEW = ("task=few_labels", "task.per_class=4", "task.draws=3")


@pytest.fixture(autouse=True)
def fits(monkeypatch):
    monkeypatch.setattr(SpyReducer, "fits", [])
    return SpyReducer.fits


def test_it_equals_a_plain_script_and_a_reducer_sees_no_label_beyond_those_drawn(fits):
    X, y = blobs(120, spread=1.5)
    run_on(numbered(X), y, SpyReducer(supervised=True), *FEW)
    draws, test = [rows for rows, _ in fits], load_predictions("study")["row"].unique()
    assert len({tuple(rows) for rows in draws}) == 3
    for rows, labels in fits:
        assert np.array_equal(labels, y[rows])
        assert np.bincount(labels).tolist() == [4, 4, 4]
        assert not set(rows) & set(test)

    [record] = run_on(X, y, "pca", *FEW, dims=3)
    features = normalize(PCA(3).fit(np.delete(X, test, axis=0)).transform(X))
    answers = [LogisticRegression().fit(features[rows], y[rows]).predict(features[test]) for rows in draws]
    expected = np.mean([f1_score(y[test], own, average="macro") for own in answers])
    assert load_results("study", cell=record.cell.id)["macro_f1"].item() == pytest.approx(expected)


def test_another_reducer_is_fitted_once_on_all_training_rows_without_labels(fits):
    X, y = blobs()
    run_on(numbered(X), y, SpyReducer(), *FEW)
    [(rows, labels)] = fits
    assert labels is None
    assert set(rows) == set(range(90)) - set(load_predictions("study")["row"])


@pytest.mark.parametrize("task", ["classify", "few_labels"])
@pytest.mark.parametrize("apart", ["group", "split"])
def test_unlabelled_rows_join_the_fit_unless_they_are_held_out(task, apart, fits, fill, mine):
    X, y = blobs(120, 2)
    rows = np.arange(120)
    labels = np.where(rows % 4 == 3, "", y)
    marks = rows // 8 if apart == "group" else np.where(rows < 80, "train", "test")
    write_csv("rows.csv", np.column_stack([numbered(X), labels, marks]).tolist(), ("n", "a", "b", "label", "mark"))
    mine("reducer/spy.yaml", "_target_: tests.spies.SpyReducer\n_supervised_: false")
    keys = ("dataset.path=rows.csv", f"dataset.{apart}=mark", f"task={task}", "protocol=train_test", "reducer=spy")
    keys += ("dataset.matrix=vectors",)

    for keep, output in (("true", "with"), ("null", "without")):
        assert not fill(*keys, f"dataset.keep_unlabelled={keep}", f"output={output}", "references=false").failures
    scored = load_predictions("with")["row"].unique()
    assert set(scored) == set(load_predictions("without")["row"])
    training = rows[~np.isin(marks, marks[scored])]
    assert [own.tolist() for own, _ in fits] == [training.tolist(), training[labels[training] != ""].tolist()]


@pytest.mark.parametrize("spread", [1e-3, 1e-5])
def test_rows_that_are_almost_equal_are_still_told_apart(spread):
    X, y = blobs(120, spread=0.1)
    [record] = run_on(1 + spread * X / np.abs(X).max(), y, "none", *FEW)
    assert load_results("study", cell=record.cell.id)["macro_f1"].item() == 1.0
