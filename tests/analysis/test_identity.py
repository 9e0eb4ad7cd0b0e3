"""A method is known by its settings and a corpus by its content, whatever their labels."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from replication import load_results, load_tables
from replication.analysis.compare.view import View
from replication.analysis.tables.collect import open_tables
from replication.analysis.tables.results import Tables
from replication.comparison import Comparison
from replication.experiment import shipped
from replication.experiment.cell import Choice
from replication.experiment.store.study import Study
from tests.helpers import documents, findings, page, write_csv
from tests.made_up import results

PAPER = ("reducer=svd,pca,fc15,fc2", "classifier=random_forest,adaboost,functional_tree", "dim=2,3", "folds=2")
PIPELINES = {
    "steps": """
_target_: sklearn.pipeline.Pipeline
steps:
  - - svd
    - {_target_: replication.ExactSVD, n_components: '${dim}', random_state: '${seed}'}
  - - unit
    - {_target_: sklearn.preprocessing.Normalizer}
""",
    "positional": """
_target_: sklearn.pipeline.make_pipeline
_args_: [{_target_: replication.ExactSVD, _args_: ['${dim}']}]
""",
}
PEEKER = """
import numpy as np
class Peeker:
    def __init__(self, n_components):
        self.n_components = n_components
    def fit(self, X, y=None):
        gaps = X[y == 0].mean(axis=0) - X[y == 1].mean(axis=0)
        self.axes_ = np.outer(gaps, np.arange(1, self.n_components + 1))
        return self
    def transform(self, X):
        return X @ self.axes_
"""


def only_results_csv():
    Path("alone").mkdir()
    load_results("study").to_csv("alone/results.csv", index=False)
    return "alone"


def test_more_cells_leave_the_papers_verdict_and_figure_as_they_were(fill):
    fill(*PAPER)
    before, verdict = load_tables("study"), findings()[:2]
    assert "the paper's claim" in verdict[0]
    fill("reducer=svd", "reducer.scores=u", "classifier=adaboost", "folds=2")
    fill("reducer=fc15", "classifier=random_forest", "classifier.n_estimators=3", "folds=2")
    fill("reducer=svd", "classifier=adaboost", "shared_rank=1", "folds=2")
    for source in ("study", only_results_csv()):
        after = load_tables(source)
        assert after["figure3"]["accuracy"].tolist() == pytest.approx(before["figure3"]["accuracy"].tolist())
        assert after["figure3"]["method"].unique().tolist() == ["SVD", "PCA", "FC-1.5", "FC-2"]
        assert findings(source)[0] == verdict[0]
        assert any("The best of 27 settings" in text for text in findings(source))


def test_only_the_papers_settings_get_its_verdict_under_whatever_name(fill, mine):
    fill(*PAPER, "reducer=svd,pca", "reducer.scores=u")
    fill(*PAPER, "reducer=fc", "reducer.fuzzifier=1.5,2.0")
    assert "claims" not in load_tables("study")
    mine("reducer/lsa.yaml", "defaults: [svd]")
    fill(*PAPER, "reducer=lsa,pca")
    assert "claims" in load_tables("study")


@pytest.mark.parametrize("form", PIPELINES)
def test_a_pipeline_with_dim_inside_is_one_curve_under_its_files_name(form, fill, mine):
    mine("reducer/piped.yaml", PIPELINES[form])
    assert not fill("reducer=svd,piped", "dim=2,3,4", "seed=0,1", "folds=2").failures
    curves = load_tables("study")["f1"]
    assert curves.query("method == 'piped'")["dim"].tolist() == [2, 3, 4]
    assert set(curves["folds"]) == {4}
    assert not [name for name in load_results("study") if name.startswith("reducer.")]


def test_dims_shrink_wherever_the_file_puts_them(fill, mine):
    mine("reducer/piped.yaml", PIPELINES["steps"])
    outcome = fill("experiment=compare", "reducer=piped,chi2", "dim=500", "seed=0", "folds=2")
    assert [fit["fitted_dim"] for record in outcome.records for fit in record.fits] == [30] * 4


@pytest.mark.parametrize("declaration", ["", "_supervised_: true"])
def test_a_method_that_sees_labels_is_never_advised_as_one_that_does_not(declaration, fill, mine):
    write_csv("corpus.csv", documents(200, lean=2))
    mine("peeker.py", PEEKER)
    for name in ("peeker", "twin"):
        mine(f"reducer/{name}.yaml", f"_target_: peeker.Peeker\n{declaration}")
    fill("reducer=peeker,twin,svd,random_projection,chi2", "dim=1,2", "folds=2")
    assert "settings is peeker" in page()
    offered = page().partition("that needs no labels is ")[2]
    assert offered.startswith(("SVD", "random projection"))


def test_one_file_under_several_paths_is_one_corpus(fill, folder):
    shutil.copy("corpus.csv", "copy.csv")
    for dim, path in enumerate(["corpus.csv", "./corpus.csv", f"'{folder}/corpus.csv'", "copy.csv"], 2):
        fill(f"dim={dim}", f"dataset.path={path}")
    assert load_tables("study")["f1"]["corpus"].tolist() == ["custom (corpus.csv)"] * 4


def test_a_grid_fitted_to_a_small_file_gives_way_when_the_file_grows(fill):
    grid = ("experiment=compare", "reducer=svd", "dim=5,25,50", "seed=0")
    write_csv("corpus.csv", documents(18))
    fill(*grid)
    assert set(load_results("study")["dim"]) == {5, 14}
    write_csv("corpus.csv", documents(40))
    fill(*grid)
    assert set(load_results("study")["dim"]) == {5, 25, 32}
    assert "dataset.digest" not in load_results("study")


@pytest.mark.parametrize("moved", ["project", "study", "file"])
def test_an_edit_replaces_results_also_after_a_move(moved, fill, folder):
    Path("project").mkdir()
    shutil.copy("corpus.csv", "project")
    os.chdir("project")
    fill("dim=2,3")
    where = []
    if moved == "project":
        os.chdir(folder)
        os.chdir(shutil.move("project", "elsewhere"))
    elif moved == "study":
        where = [f"output='{shutil.move('study', folder / 'study')}'"]
    else:
        where = [f"dataset.path={shutil.move('corpus.csv', 'renamed.csv')}"]
        fill("dim=2", *where)
    write_csv("renamed.csv" if moved == "file" else "corpus.csv", documents(seed=5))
    outcome = fill("dim=2,3", *where)
    results = load_results(folder / "study" if moved == "study" else "study")
    assert set(results["cell"]) == {record.cell.id for record in outcome.records}


def test_two_files_of_one_name_in_different_folders_both_stay(fill, folder):
    for seed, name in enumerate("ab"):
        (folder / name).mkdir()
        os.chdir(folder / name)
        write_csv("corpus.csv", documents(seed=seed))
        fill("output=../study")
    assert load_tables(folder / "study")["f1"]["corpus"].nunique() == 2


def test_results_of_an_earlier_corpus_or_code_are_kept_but_not_ranked(fill, mine):
    mine("peeker.py", PEEKER)
    mine("reducer/peeker.yaml", "_target_: peeker.Peeker")
    fill("reducer=peeker,svd", "dim=2,3")
    mine("peeker.py", PEEKER + "EDITED = True")
    fill("reducer=peeker", "dim=2")
    assert "1 outdated cell" in findings()[0]
    assert sorted(load_tables("study")["ranking_1"]["reducer"]) == ["SVD", "SVD", "peeker"]
    write_csv("corpus.csv", documents(seed=5))
    fill("reducer=svd", "dim=2")
    assert "3 outdated cells" in findings()[0]
    assert "The only setting is SVD at 2" in findings()[1]
    everything = load_results("study", outdated=True)
    assert everything.groupby("outdated")["cell"].nunique().to_dict() == {0: 1, 1: 3}
    Path("alone").mkdir()
    everything.to_csv("alone/results.csv", index=False)
    assert "3 outdated cells" in findings("alone")[0]
    assert len(load_tables("alone")["ranking_1"]) == 1
    everything.drop(columns="outdated").to_csv("alone/results.csv", index=False)  # as the first release wrote it
    Path("alone/study.json").write_text(open_tables(Path("study")).about.text())
    for source in ("study", "alone"):
        with pytest.warns(UserWarning, match="15 of 20 rows are outdated"):
            assert load_results(source)[["reducer", "dim"]].to_numpy().tolist() == [["svd", 2]] * 5


def test_a_comparison_holds_current_rows_only(fill):
    fill("dim=2,3")
    write_csv("corpus.csv", documents(seed=5))
    fill("dim=2")
    with pytest.warns(UserWarning, match="outdated"):
        assert set(Comparison(Study(Path("study")), None).results["dim"]) == {2}


def test_from_results_csv_alone_a_method_is_unsupervised_only_if_that_is_known(folder):
    recorded = Tables.read(shipped.BENCHMARK)
    truth = recorded.results.merge(recorded.diagnostics, on="cell").groupby("reducer")["uses_labels"].first()
    table = results(dict.fromkeys([*truth.index, "mine"], (0.9,) * 3), protocol="strict")
    told = View.of(Tables(table)).cells.groupby("reducer")["uses_labels"].first()
    assert told.dropna().to_dict() == truth.to_dict()
    weighted = View.of(Tables(table.assign(weighting="mine"))).cells
    assert weighted.query("uses_labels == 0")["reducer"].unique().tolist() == ["lda_tuned"]  # it counts its own terms
    assert weighted.query("reducer != 'lda_tuned'")["uses_labels"].min() == 1


@pytest.mark.parametrize(
    ("target", "protocol", "expected"),
    [
        ("sklearn.feature_selection._univariate_selection.SelectPercentile", "strict", 1),
        ("sklearn.cross_decomposition.PLSRegression", "holdout", 1),
        ("sklearn.cross_decomposition._pls.CCA", "strict", 1),
        ("sklearn.feature_selection.SelectKBest", "paper", 0),  # which hands over no labels
        ("sklearn.decomposition.TruncatedSVD", "strict", 0),
    ],
)
def test_a_record_that_denies_labels_to_a_class_that_needs_them_is_not_believed(target, protocol, expected, fill):
    [record] = fill(f"protocol={protocol}", "folds=2").records
    steps = {"_target_": "sklearn.pipeline.Pipeline", "steps": [["inner", {"_target_": target}]]}
    cell = replace(record.cell, reducer=Choice("mine", steps))
    Study(Path("old")).write(
        replace(record, cell=cell, uses_labels=False), Study(Path("study")).outputs(record.cell.id)
    )
    tables = open_tables(Path("old"))
    assert tables.diagnostics["uses_labels"].tolist() == View.of(tables).cells["uses_labels"].tolist() == [expected]


def test_the_caption_gives_each_reducers_own_seeds(fill):
    fill("reducer=svd,pca,nmf", "dim=2,3", "folds=2")
    assert "over the folds of seed 0." in page()
    fill("reducer=svd", "dim=2,3", "seed=1,2", "folds=2")
    fill("reducer=pca", "dim=3", "seed=1,2", "folds=2")
    assert "over the folds of seeds 0, 1 and 2 for SVD and PCA at 3, and of seed 0 for PCA at 2 and NMF." in page()


def test_a_file_is_named_beside_a_shipped_corpus_also_after_its_cells_ran(fill):
    fill("dataset=sample,custom", "folds=2")
    before = load_results("study")["cell"]
    assert fill("dataset=sample,custom", "dataset.name=Spam", "folds=2").reused == 2
    assert load_tables("study")["f1"]["corpus"].tolist() == ["Reuters sample, paper protocol", "Spam, strict protocol"]
    pd.testing.assert_series_equal(load_results("study")["cell"], before)


def test_a_parameter_goes_to_the_swept_files_that_have_it(fill):
    outcome = fill("reducer=svd,fc", "reducer.fuzzifier=1.1,1.2", "folds=2")
    assert [record.cell.reducer.settings.get("fuzzifier") for record in outcome.records] == [None, 1.1, 1.2]


def test_two_corpora_of_one_name_are_never_averaged_or_shown_alike(folder):
    tables = [results({"svd": [score] * 3}, dataset=f"c{score}", **{"dataset.name": "mine"}) for score in (0.2, 0.8)]
    pd.concat(tables).to_csv("results.csv", index=False)
    assert load_tables(".")["accuracy"].groupby("corpus")["accuracy"].mean().tolist() == pytest.approx([0.2, 0.8])


def test_a_comma_in_a_setting_does_not_merge_two_entries(folder):
    tables = [
        results({"svd": [0.5] * 3, "pca": [0.6] * 3}, dataset=corpus, **{"tokens.ranges": ranges})
        for corpus in "abc"
        for ranges in ("[1, 2, 3]", "[1, 3]")
    ]
    pd.concat(tables).to_csv("results.csv", index=False)
    methods = load_tables(".")["leaderboard"]["method"]
    assert sorted(methods) == ["PCA", "PCA on ranges=[1, 3]", "SVD", "SVD on ranges=[1, 3]"]
