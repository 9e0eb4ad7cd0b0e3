"""fuzzylash.compare, as a notebook uses it."""

import gc
import importlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import matplotlib.figure
import numpy as np
import pandas as pd
import pytest
from hydra import compose, initialize_config_dir, version
from hydra.core.global_hydra import GlobalHydra
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

import fuzzylash
import replication
from fuzzylash import compare, load_predictions, load_results
from replication.commands.composing import compose_sweep
from replication.errors import InputError
from tests.helpers import documents, each_cell_once, mlflow_runs

pytestmark = pytest.mark.usefixtures("folder", "composed_once")
TEXTS, LABELS = map(list, zip(*documents(), strict=True))
QUICK = {"dims": 3, "seeds": 0}
NOTEBOOK_CELL = """
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

OFFSET = 0

def first_columns(X, count):
    return X[:, OFFSET : OFFSET + count]

class Base(TransformerMixin, BaseEstimator):
    power = 1

class Mine(Base):
    def __init__(self, n_components=2):
        self.n_components = n_components

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return first_columns(X, self.n_components).toarray() ** self.power
"""


def defined(source):
    """The class Mine, with no file behind it."""
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["Mine"]


def test_both_names_of_the_package_offer_the_same():
    assert all(getattr(fuzzylash, name) is getattr(replication, name) for name in replication.__all__)


def test_it_gives_the_command_lines_cells_and_numbers(fill):
    fill("experiment=compare", "reducer=svd,chi2,fc15,none", "dim=3,500")
    study = compare(TEXTS, LABELS, ["svd", "chi2", "fc15", "none"], dims=[3, 500])
    pd.testing.assert_frame_equal(study.results, load_results("study").drop(columns="dataset.path"))


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array, np.asarray, pd.DataFrame, np.ndarray.tolist])
def test_a_matrix_of_counts_in_any_form_gives_what_its_texts_give(form):
    counts = CountVectorizer().fit_transform(TEXTS).toarray()
    expected = compare(TEXTS, LABELS, "svd", **QUICK).results["log_loss"]
    assert compare(form(counts), np.array(LABELS), "svd", **QUICK).results["log_loss"].tolist() == expected.tolist()


def test_predictions_keep_the_users_rows_ids_and_labels_and_add_up_to_the_results():
    table = pd.DataFrame({"text": TEXTS, "label": np.arange(60) % 2 + 9}, [f"doc{i}" for i in range(60)])
    table.loc["doc4", "text"] = None
    study = compare(table["text"], table["label"], "svd", dims=[2, 3])
    found = study.predictions(reducer="svd", dim=3)
    assert list(found) == ["row", "id", "fold", "truth", "predicted", "score_10", "score_9"]
    assert found["row"].tolist() == [i for i in range(60) if i != 4]
    assert found["id"].tolist() == table.index[found["row"]].tolist()
    assert found["truth"].tolist() == table["label"].iloc[found["row"]].tolist()
    assert found["predicted"].tolist() == np.where(found["score_10"] > found["score_9"], 10, 9).tolist()
    accuracy = (found["truth"] == found["predicted"]).groupby(found["fold"]).mean()
    assert accuracy.tolist() == study.results.query("dim == 3 and seed == 0")["accuracy"].tolist()
    with pytest.raises(InputError, match="Choose one dim: 2, 3"):
        study.predictions(reducer="svd")


def test_split_and_groups_are_kept():
    split = ["train"] * 40 + ["Test"] * 20
    assert compare(TEXTS, LABELS, "svd", split=split, **QUICK).predictions()["row"].tolist() == list(range(40, 60))
    groups = [f"author {i // 4}" for i in range(60)]
    folds = compare(TEXTS, LABELS, "svd", groups=groups, **QUICK).predictions()["fold"]
    assert set(folds.groupby(groups).nunique()) == {1}


def test_dims_reach_the_last_step_that_takes_one_and_the_users_objects_stay_unfitted():
    reducers = {
        "selected last": make_pipeline(Normalizer(), SelectKBest(chi2)),
        "projected last": make_pipeline(SelectKBest(chi2, k=20), TruncatedSVD(), Normalizer()),
        "from text": make_pipeline(TfidfVectorizer(sublinear_tf=True), replication.ExactSVD()),
        "no dim": Normalizer(),
        "lsa": "svd",
    }
    study = compare(TEXTS, LABELS, reducers, [2, 4], {"bayes": GaussianNB()}, 0, baseline="lsa")
    widths = study.results.merge(study._tables.diagnostics).groupby("reducer")["fitted_dim"].agg(set).to_dict()
    assert [widths[name] for name in list(reducers)[:4]] == [{2, 4}, {2, 4}, {2, 4}, {48}]
    assert reducers["projected last"][0].k == 20
    assert reducers["projected last"][1].n_components == 2
    assert not hasattr(reducers["projected last"][1], "components_")
    loss = study.results.set_index("reducer")["log_loss"]
    assert loss["from text"].tolist() == pytest.approx(loss["lsa"].tolist(), rel=1e-4)
    [axes] = study.plot().axes
    assert {line.get_gid() for line in axes.lines} - {None} == set(reducers)


def test_the_result_shows_as_a_table_and_draws_figures():
    study = compare(TEXTS, LABELS, {"<b>": TruncatedSVD(), "svd": "svd"}, [2, 5], seeds=0)
    ranking = study.ranking("accuracy")
    means = study.results.groupby(["reducer", "dim"])["accuracy"].mean()
    assert ranking["accuracy"].tolist() == sorted(means, reverse=True)
    assert ranking["accuracy"].tolist() == means[zip(ranking["reducer"], ranking["dim"], strict=True)].tolist()
    assert (ranking["low"] <= ranking["high"]).all()
    assert "<td>&lt;b&gt;</td>" in study._repr_html_()
    assert "The best of 4 settings" in repr(study)
    figure = study.figures()["accuracy"]
    assert isinstance(figure, matplotlib.figure.Figure)
    assert figure.axes[0].lines[0].get_ydata().tolist() == pytest.approx((100 * means["svd"]).tolist())
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert "your corpus" in study.report(to="page").read_text()


def test_against_the_baseline_is_the_paired_difference():
    study = compare(TEXTS, LABELS, ["svd", "random_projection"], baseline="random_projection", **QUICK)
    f1 = study.results.pivot(index="fold", columns="reducer", values="f1")
    [row] = study.against_baseline().itertuples()
    assert row.reducer == "SVD"
    assert row.difference == pytest.approx((f1["svd"] - f1["random_projection"]).mean())
    assert row.low < row.difference < row.high


@pytest.mark.usefixtures("blank_figures")
def test_with_output_it_is_a_study_that_resumes_and_verifies_what_it_can(command, capsys):
    def call(source):
        compare(TEXTS, LABELS, {"mine": defined(source)(), "svd": "svd"}, output="study", **QUICK)
        return capsys.readouterr().err

    assert "0 already done, 2 to run" in call(NOTEBOOK_CELL)
    assert "1 already done, 1 to run" in call(NOTEBOOK_CELL.replace("OFFSET = 0", "OFFSET = 6"))
    assert len(pd.read_csv("study/report/results.csv")) == 2 * 5
    assert mlflow_runs("study/mlflow.db") == each_cell_once("study")
    assert len(load_predictions("study", reducer="mine", dim=3)) == 60
    verified = command("verify", "study")
    assert verified.status == 0
    assert "reducer=mine as an object" in verified.text
    assert verified.text.count("matches") == 1
    shutil.rmtree("study/cache")
    verified = command("verify", "study")
    assert verified.status == 1
    assert "pass --corpus FILE" in verified.text
    assert command("verify", "study", "--corpus", "corpus.csv").status == 0


@pytest.mark.slow
def test_workers_run_the_code_in_memory_even_if_its_file_is_ahead(mine):
    mine("my_module.py", NOTEBOOK_CELL)
    reducers = {"module": importlib.import_module("my_module").Mine(), "notebook": defined(NOTEBOOK_CELL)()}
    here = compare(TEXTS, LABELS, reducers, **QUICK)
    mine("my_module.py", "raise RuntimeError('not reloaded')")
    in_workers = compare(TEXTS, LABELS, reducers, overrides=["hydra.launcher.n_jobs=2"], **QUICK)
    pd.testing.assert_frame_equal(*(study.results.drop(columns="cell") for study in (in_workers, here)))


def test_it_leaves_nothing_behind_and_works_inside_a_hydra_application(folder, monkeypatch):
    monkeypatch.setattr("replication.commands.call.compose_sweep", compose_sweep)
    (folder / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "temporary"))
    GlobalHydra.instance().clear()

    def state():
        return Path.cwd(), dict(os.environ), list(sys.path), version.getbase(), sorted(folder.glob("**/*"))

    before = state()
    compare(TEXTS, LABELS, "svd", **QUICK)
    gc.collect()
    assert state() == before
    assert not GlobalHydra.instance().is_initialized()
    (folder / "theirs.yaml").write_text("answer: 42")
    with initialize_config_dir(str(folder), version_base="1.2"):
        compare(TEXTS, LABELS, "svd", **QUICK)
        assert compose("theirs").answer == 42
        assert str(version.getbase()) == "1.2"


def test_a_failing_method_costs_only_its_own_cells():
    broken = defined(NOTEBOOK_CELL.replace("return self", "raise KeyError('my bug')"))()
    with pytest.warns(RuntimeWarning, match="1 of 2 cells failed:\n.*KeyError: 'my bug'"):
        study = compare(TEXTS, LABELS, [broken, "svd"], **QUICK)
    assert set(study.results["reducer"]) == {"svd"}
    assert "1 requested cell" in repr(study)
    with pytest.raises(InputError, match="my bug"):
        compare(TEXTS, LABELS, [broken], **QUICK)


def test_long_work_shows_its_progress(monkeypatch, capsys):
    monkeypatch.setattr("replication.commands.monitor._QUIET_SECONDS", 0)
    compare(TEXTS, LABELS, "svd", dims=[2, 3], seeds=0)
    assert "2/2 cells" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"labels": LABELS[1:]}, "59 entries for 60 documents"),
        ({"labels": [["a", "b"]] * 60}, "one value for each document"),
        ({"labels": ["a"] * 60}, "only one class"),
        ({"texts": "corpus.csv"}, "For a file, use fuzzylash run"),
        ({"texts": []}, "no documents"),
        ({"texts": set(TEXTS)}, "got a set"),
        ({"texts": list(range(60))}, "Document 0 is a int"),
        ({"texts": pd.DataFrame({"a": TEXTS, "b": TEXTS})}, "one column of texts"),
        ({"texts": np.full((60, 2), np.nan)}, "missing or infinite"),
        ({"texts": pd.Series(TEXTS), "labels": pd.Series(LABELS)[::-1]}, "same index in different orders"),
        ({"split": ["train", "dev"] * 30}, "'dev'"),
        ({"split": ["train", "test"] * 30, "overrides": ["protocol=strict"]}, "would ignore it"),
        ({"reducers": ["svdd"]}, "Could not find 'reducer/svdd'"),
        ({"reducers": [TruncatedSVD]}, r"is a class. Give an object of it: TruncatedSVD\(\)"),
        ({"reducers": [TruncatedSVD(), TruncatedSVD(n_iter=9)]}, "Name them in a dict"),
        ({"reducers": [GaussianNB()]}, "fit and transform"),
        ({"reducers": []}, "reducers is empty"),
        ({"dims": [2.5]}, "dims must be whole numbers"),
        ({"dims": [0]}, "from 1 up"),
        ({"baseline": "pca"}, "not among the reducers"),
        ({"overrides": ["dim=4"]}, "set twice"),
        ({"overrides": ["dataset.group=author"]}, "takes no dataset.group"),
        ({"overrides": ["weigthing=tfidf"]}, "Did you mean weighting"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mistakes_name_their_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        compare(**({"texts": TEXTS, "labels": LABELS, "reducers": "svd", **QUICK} | arguments))
