"""A reducer never competes at a dim that it exceeds."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from replication import load_predictions, load_results, load_tables
from replication.analysis.compare.entries import Entries, Part
from replication.analysis.compare.footnotes import footnotes
from replication.analysis.compare.rankings import best_cell
from replication.analysis.compare.standings import board
from replication.analysis.compare.view import View
from replication.analysis.scoring.metrics import METRICS
from replication.analysis.tables.collect import open_tables
from replication.comparison import Comparison
from replication.experiment import shipped
from replication.experiment.store.study import Study
from tests.helpers import findings, page
from tests.made_up import on_corpora

WIDE = """
from sklearn.decomposition import TruncatedSVD
class Wide:
    def __init__(self, n_components):
        self.n_components = n_components
    def fit(self, X, y=None):
        self.svd_ = TruncatedSVD(8, random_state=0).fit(X)
        return self
    def transform(self, X):
        return self.svd_.transform(X)
"""


def saved(files, folder):
    Path(folder).mkdir()
    for name, data in files.items():
        Path(folder, name).write_bytes(data)
    return folder


@pytest.mark.slow
def test_a_wide_reducer_competes_at_its_width_from_any_source(fill, mine):
    mine("wide.py", WIDE)
    mine("reducer/wide.yaml", "_target_: wide.Wide")
    fill("reducer=wide", "dim=2,4", "folds=2")
    fill("reducer=svd,fisher", "dim=2,4,8", "folds=2")
    tables = open_tables(Path("study"))
    alone = saved({"results.csv": tables.files()["results.csv"]}, "alone")
    old = saved(replace(tables, results=tables.results.drop(columns="width")).files(), "old")
    for source in ("study", alone, old):
        widths = load_results(source).groupby("reducer")["width"].agg(set).to_dict()
        assert widths == {"wide": {8}, "fisher": {1}, "svd": {2, 4, 8}}
        found = load_tables(source)
        for name in ("ranking_1", "against_baseline"):
            assert found[name].query("reducer == 'wide'")["dim"].tolist() == [8]
        assert set(found["f1"].query("method == 'wide'")["dim"]) <= {8}
        assert found["ranking_1"].query("reducer == 'Fisher'")["features"].tolist() == [1] * 3
        assert found["widths"][["dim", "features"]].to_numpy().tolist() == [["2, 4, 8", "1, 1, 1"], ["2, 4", "8, 8"]]
        assert "wide (8 at dim=2)" in findings(source)[0]
        assert set(load_tables(source, dim=2)["ranking_1"]["reducer"]) == {"SVD", "Fisher"}
    chosen = tables.where({"reducer": ["wide"], "dim": [8]})
    assert tables.cells[best_cell(View.of(chosen))].dim == 4
    comparison = Comparison(Study(Path("study")), None)
    assert comparison.ranking().query("reducer == 'wide'")["dim"].tolist() == [8]
    pd.testing.assert_frame_equal(
        comparison.predictions(reducer="wide", dim=8), load_predictions("study", reducer="wide", dim=4)
    )


def edit_fits(records, edit):
    study = Study(Path("study"))
    for record in records:
        edit(record)
        study.write(record, study.outputs(record.cell.id))


def test_the_widest_fold_and_seed_count(fill):
    records = fill("reducer=nmf,svd", "seed=0,1", "folds=3").records
    assert "width" not in load_results("study")  # although SVD is fitted wider, and sliced
    edit_fits([r for r in records if r.cell.reducer.name == "nmf"][:1], lambda r: r.fits[0].update(fitted_dim=7))
    ranking = load_tables("study")["ranking_1"]
    assert dict(zip(ranking["reducer"], ranking["dim"], strict=True)) == {"NMF": 7, "SVD": 3}
    assert ranking["low"].notna().all()


def test_a_leaderboard_for_one_dim_has_no_wider_method(folder):
    table = on_corpora({"svd": [0.7] * 3, "pca": [0.6] * 3, "wide": [0.9] * 3, "dimless": [0.8] * 3})
    table = table.query("reducer != 'dimless' or dim == 10").eval("dim = dim * (reducer != 'dimless')")
    table.assign(width=table["dim"].mask(table["reducer"] == "wide", 30)).to_csv("results.csv", index=False)
    entries = Entries(View.of(open_tables(folder)), METRICS["f1"])
    assert board(entries, Part(10)).ranked.index.map(str).tolist() == ["SVD", "PCA"]
    assert board(entries, Part(30)).ranked.index.map(str).tolist() == ["wide", "SVD", "PCA"]
    whole = load_tables(".")["leaderboard"].set_index("method")
    assert pd.isna(whole.loc["wide", "mean rank"])
    assert whole["note"][whole["note"] != ""].to_dict() == {"wide": "more features than dim on 3 of 3 corpora"}


def test_the_shipped_tables_show_fishers_one_feature():
    widest = load_results(shipped.BENCHMARK, reducer="fisher_tuned").groupby("dataset")["width"].max()
    assert sorted(widest.index[widest == 1]) == ["imdb", "mr", "ohsumed", "sms_spam", "subj"]


@pytest.mark.usefixtures("blank_figures")
def test_a_reducer_that_depends_on_the_batch_is_named(fill, command):
    records = fill("dataset=sample,custom", "reducer=svd,pca", "protocol=strict", "folds=2").records
    assert "batch" not in page()
    edit_fits([r for r in records if r.cell.reducer.name == "pca"], lambda r: r.fits[0].update(depends_on_batch=1.0))
    assert "with PCA, a document's features depend on" in command("report", "study").text
    assert pd.read_csv("study/report/diagnostics.csv")["depends_on_batch"].sum() == 2
    notes = footnotes(Entries(View.of(open_tables(Path("study/report"))), METRICS["f1"]))
    assert {str(name): own for name, own in notes.items() if own} == {
        "PCA": ["features depend on the batch on 2 of 2 corpora"]
    }
