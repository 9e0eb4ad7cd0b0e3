"""Sweeps in this process. test_survival.py has those that need processes of their own."""

import errno
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from replication import critical_fuzzifiers, load_results
from replication.analysis.compare.view import View
from replication.analysis.tables.collect import open_tables
from replication.commands import sweep as sweep_module
from replication.experiment.shipped import CONF
from replication.report.plots import as_matplotlib
from replication.report.sections import fuzzifiers
from tests.helpers import ROOT, documents, each_cell_once, mlflow_client, mlflow_runs, write_csv

RECORDS = Path("study/records")


def written_at():
    return {path.name: path.stat().st_mtime_ns for path in RECORDS.iterdir()}


def test_a_sweep_fills_results_report_and_mlflow_and_a_rerun_skips_it(sweep):
    first = sweep("reducer=svd,fc2", "dim=2,3")
    assert first.status == 0
    assert "fuzzylash ui study" in first.text
    assert first.text.count("CollapseWarning") == 1
    counts = CountVectorizer(stop_words="english").fit_transform([text for text, _ in documents()])
    assert f" {critical_fuzzifiers(counts, 2)[-1]:.4g}." in first.text
    results = pd.read_csv("study/report/results.csv")
    assert len(results) == 4 * 5
    assert (results["tp"] + results["tn"]).tolist() == (results["accuracy"] * results["n_test"]).round().tolist()
    assert mlflow_runs("study/mlflow.db") == each_cell_once("study")

    client, experiment = mlflow_client()
    [run] = client.search_runs([experiment], "params.reducer = 'fc2' and params.dim = '3'")
    rows = results.query("reducer == 'fc2' and dim == 3")
    assert run.info.run_name.startswith("FC-2 k=3 · logistic regression · custom")
    assert run.data.metrics["f1"] == pytest.approx(rows["f1"].mean())
    assert run.data.metrics["tp"] == rows["tp"].sum()
    assert [m.value for m in client.get_metric_history(run.info.run_id, "fold/mcc")] == pytest.approx(
        rows["mcc"].tolist()
    )
    assert {"diagnostics/partition_coefficient", "diagnostics/iterations", "time/reduce_seconds"} <= set(
        run.data.metrics
    )
    assert {"results.csv", "figures"} <= {a.path for a in client.list_artifacts(run.data.tags["mlflow.parentRunId"])}

    before = written_at()
    assert "4 already done, 0 to run" in sweep("reducer=svd,fc2", "dim=2,3").text
    assert written_at() == before
    assert mlflow_runs("study/mlflow.db") == each_cell_once("study")
    assert sorted(path.name for path in Path().iterdir()) == ["corpus.csv", "study"]


GRID_SIZES = {
    "paper": 240,
    "demo": 120,
    "unreduced": 10,
    "lsa": 55,
    "compare": 160,
    "draws": 1080,
    "topics": 297,
    "benchmark": 6 * (23 + 14) + 12 + 4 + 6 * (15 + 7) + 4,  # terms, slow reducers, references, and embeddings
    "benchmark_quick": 6 * (16 + 4) + 4,
    "shrink": 4 * (30 + 18 + 7 + 3 + 9),
    "beyond": 42 + 32 + 90,
}


@pytest.mark.parametrize("experiment", sorted(path.stem for path in CONF.glob("experiment/*.yaml")))
@pytest.mark.slow
def test_every_experiment_expands_to_its_grid(experiment, command, monkeypatch):
    cells = []
    monkeypatch.setattr(sweep_module, "run_sweep", lambda config, found, *_: cells.extend(found))
    fewer = ["classifier=majority"] if experiment in ("readings", "beyond") else []  # composing them all is slow
    fewer = ["dataset=bbc"] if experiment.startswith("benchmark") else fewer
    assert command("run", f"experiment={experiment}", *fewer).status == 0
    if experiment == "readings":
        assert {cell.names["reading"] for cell in cells} == {path.stem for path in CONF.glob("reading/*.yaml")}
        assert {cell.names["reducer"] for cell in cells if cell.names["reading"] == "scaled_pca"} == {"pca"}
        assert len({str(cell.settings) for cell in cells}) == len(cells), "a reading changed nothing"
    else:
        assert len(cells) == GRID_SIZES[experiment]


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("dimm=3", "Did you mean dim?"),
        ("reducer=svdd", "Could not find 'reducer/svdd'"),
        ("dim=3,500", "dim=500 is too large"),
        ("experiment=paper,demo", "takes one value"),
        ("reducer.fuzzifier=1.1", "not a key of any chosen config"),
        ("dataset=sample dataset.path=corpus.csv", "add dataset=custom"),
        ("dataset.name=a,b", "takes one value"),
        ("dataset.path=absent.csv", "does not exist"),
        ("dataset.path=é (1).csv", "two pairs of quotes"),
    ],
)
def test_mistakes_stop_the_sweep_before_any_work(override, cause, sweep):
    outcome = sweep(*re.split(" (?=dataset)", override))
    assert outcome.status == 1
    assert cause in outcome.text
    assert not RECORDS.exists()


@pytest.mark.slow
def test_compare_fits_itself_to_a_small_corpus_of_many_classes(command):
    write_csv("my data, é.csv", documents(18, ["=1+1", "<b>$x_$", "日本|"]))
    outcome = command(
        "run",
        "experiment=compare",
        "dataset=custom",
        "dataset.path='my data, é.csv'",
        "reducer=svd,none",
        "hydra/launcher=basic",
    )
    assert outcome.status == 0
    assert sorted(load_results("studies/compare")["dim"].unique()) == [0, 5, 10, 14]
    report = Path("studies/compare/report")
    html = (report / "index.html").read_text()
    ranking = pd.read_csv(report / "tables/ranking_1.csv")
    others = ranking[1:].query("contender == 'yes'")
    assert len(others) > 0
    opening = html.partition("</ul>")[0]
    assert "The best of 4 settings" in opening
    assert f"not significantly better than {len(others)} other settings" in opening
    assert "33.33%" in html
    assert "&lt;b&gt;$x_$" in html
    assert "<b>$x" not in html
    assert r"\<b\>\$x\_\$" in (report / "README.md").read_text()
    assert r"\textless{}b\textgreater{}\$x\_\$" in (report / "tables/confusion_1.tex").read_text()
    assert ",'=1+1," in (report / "confusion.csv").read_text()


def test_compare_takes_a_dense_signed_matrix(fill):
    y = np.arange(40) % 2
    np.savez("m.npz", X=np.random.default_rng(0).normal(size=(40, 4)) + 4 * y[:, None] - 2, y=y)
    assert not fill("experiment=compare", "dataset.path=m.npz", "seed=0", "dim=5,10").failures
    results = load_results("study")
    assert set(results["weighting"]) == {"count"}
    assert set(results["dim"]) == {0, 4}
    assert "chi2" not in set(results["reducer"])
    assert results["accuracy"].mean() > 0.95


@pytest.mark.usefixtures("blank_figures")
def test_a_users_method_joins_by_one_file_and_editing_it_replaces_its_results(sweep, command):
    shutil.copytree(ROOT / "examples/conf", "mine")
    Path("mine/reducer/ica.yaml").write_text("_target_: sklearn.decomposition.FastICA")  # dense only, and no dim
    arguments = ("--config-dir", "mine", "reducer=frequent_terms,ica")
    assert sweep(*arguments).status == 0
    assert "| frequent_terms | 3 |" in Path("study/report/README.md").read_text()
    before = load_results("study").groupby("reducer")["cell"].first()
    with Path("mine/frequent_terms.py").open("a") as source:
        source.write("import my_helper\n")
    for content in ("A = 1", "A = 22"):
        Path("mine/my_helper.py").write_text(content)
        assert "1 already done, 1 to run" in sweep(*arguments).text
    after = load_results("study")
    assert len(after) == 10
    assert before["ica"] in set(after["cell"])
    assert before["frequent_terms"] not in set(after["cell"])
    assert mlflow_runs("study/mlflow.db") == each_cell_once("study")
    assert "If you trust it" in command("verify", "study").text
    assert command("verify", "study", "--config-dir", "mine").status == 0


@pytest.mark.usefixtures("blank_figures")
def test_the_summary_keeps_the_majority_class_out_of_a_reducers_mean(sweep):
    text = sweep("reducer=none", "classifier=logistic,majority").text
    printed = dict(re.findall(r"^ (unreduced|majority) +1 +([\d.]+)%", text, re.MULTILINE))
    accuracy = 100 * load_results("study").groupby("classifier")["accuracy"].mean()
    assert printed == {"unreduced": f"{accuracy['logistic']:.2f}", "majority": f"{accuracy['majority']:.2f}"}


@pytest.mark.usefixtures("blank_figures")
def test_a_failing_cell_is_listed_marked_and_alone_retried(sweep):
    Path("mine/reducer").mkdir(parents=True)
    Path("mine/reducer/flaky.yaml").write_text("_target_: flaky.Flaky\nn_components: ${dim}")
    Path("mine/flaky.py").write_text(
        "import os, replication\n"
        "class Flaky(replication.ExactSVD):\n"
        "    def fit(self, X, y=None):\n"
        "        if self.n_components > 2 and not os.path.exists('mended'):\n"
        "            raise RuntimeError(f'no luck at {self.n_components}')\n"
        "        return super().fit(X)\n"
    )
    arguments = ("--config-dir", "mine", "reducer=flaky", "dim=2,3,4")
    outcome = sweep(*arguments)
    assert outcome.status == 1
    for text in (outcome.text, Path("study/report/README.md").read_text()):
        assert all(f"RuntimeError: no luck at {dim}" in text for dim in (3, 4))
    Path("mended").touch()
    outcome = sweep(*arguments)
    assert outcome.status == 0
    assert "1 already done, 2 to run" in outcome.text
    assert "no luck" not in Path("study/report/README.md").read_text()
    assert not Path("study/report/tables/missing.csv").exists()


def test_damaged_files_are_recomputed(fill):
    fill("dim=2,3")
    expected = load_results("study")
    for path in [min(RECORDS.iterdir()), *Path("study/cache").glob("*.npz")]:
        data = bytearray(path.read_bytes())
        data[len(data) // 3 : len(data) // 3 + 200] = bytes(200)
        path.write_bytes(data)
    assert fill("dim=2,3").reused == 1
    pd.testing.assert_frame_equal(load_results("study"), expected)


@pytest.mark.usefixtures("blank_figures")
def test_a_changed_corpus_is_never_reused_and_mlflow_follows(sweep):
    sweep("dim=2,3")
    expected = Path("study/results.csv").read_text()
    write_csv("corpus.csv", documents(seed=1))
    outcome = sweep("dim=2")
    assert "0 already done" in outcome.text
    assert "1 outdated cell" in outcome.text
    written = pd.read_csv("study/results.csv")
    assert written.groupby("dim")["outdated"].max().to_dict() == {2: 0, 3: 1}  # dim 3 is still the old corpus's
    assert {cell for cell, _ in mlflow_runs("study/mlflow.db")} == {None, *written.query("dim == 2")["cell"]}
    write_csv("corpus.csv", documents())
    assert "2 already done" in sweep("dim=2,3").text
    assert Path("study/results.csv").read_text() == expected
    assert mlflow_runs("study/mlflow.db") == each_cell_once("study")


def test_a_full_disk_is_a_clear_error_and_leaves_no_half_record(sweep, fill, monkeypatch):
    def fill_up(file, array, save=np.save):
        if not any(RECORDS.glob("*")):  # the cache is written first
            return save(file, array)
        file.write(b"half a record")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(np, "save", fill_up)
        outcome = sweep()
    assert outcome.status == 1
    assert "No space is left" in outcome.text
    assert list(RECORDS.iterdir()) == []
    assert len(fill().records) == 1


def test_settings_that_vary_get_columns_of_their_own(fill):
    fill("reducer=fc", "reducer.fuzzifier=1.05,1.1,1.3", "folds=2")
    fill("classifier.C=0.5", "folds=3")
    results = load_results("study").drop_duplicates("cell")
    columns = results[["reducer.fuzzifier", "classifier.C", "protocol.folds"]].to_numpy().tolist()
    assert columns == [["1.05", "1.0", "2"], ["1.1", "1.0", "2"], ["1.3", "1.0", "2"], ["", "0.5", "3"]]
    [figure] = fuzzifiers.section(View.of(open_tables(Path("study")))).blocks
    [axes] = as_matplotlib(figure, 5).axes
    assert axes.lines[0].get_xdata().tolist() == pytest.approx([0.05, 0.1, 0.3])


@pytest.mark.parametrize("prefix", ["", "+"])
def test_shipped_corpora_and_users_files_mix_in_one_command(prefix, command, monkeypatch):
    cells = []
    monkeypatch.setattr(sweep_module, "run_sweep", lambda config, found, *_: cells.extend(found))
    overrides = ["dataset=sample,custom", f"{prefix}dataset.path='my data.csv'", "dataset.name=Mine"]
    assert command("run", *overrides).status == 0
    sample, custom = cells
    assert sample.dataset.arguments == {"_target_": "replication.corpora.reuters.load_sample"}
    assert sample.overridden == []
    assert custom.dataset.settings["path"] == "my data.csv"
    assert custom.dataset.settings["name"] == "Mine"
