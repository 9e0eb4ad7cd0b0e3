"""Quantisers, budgets and measured sizes in a sweep."""

from types import SimpleNamespace

import numpy as np
import pytest

from replication import ExactSVD, load_results
from replication.errors import InputError
from replication.experiment import plan as planning
from replication.experiment.plan import Planner
from tests.helpers import composed, documents, write_csv
from tests.spies import SpyQuantiser, blobs, run_on

pytestmark = pytest.mark.usefixtures("composed_once")


@pytest.fixture
def planned(folder):
    """The quantiser and dim of each cell on the small corpus, which has 48 terms; and the planner's notes."""

    def call(*overrides, adapt=False):
        planner = Planner(folder / "cache")
        keys = ("dataset=custom", "dataset.path=corpus.csv", "task=cluster", "references=false", *overrides)
        return [(cell.quantiser.name, cell.dim) for cell in planner.plan(composed(keys).cells, adapt)], planner.notes

    return call


@pytest.fixture
def coded(monkeypatch):
    monkeypatch.setattr(SpyQuantiser, "coded", [])
    return SpyQuantiser.coded


@pytest.mark.parametrize("task", ["classify", "cluster", "few_labels", "neighbours"])
def test_a_quantiser_from_a_file_never_codes_a_row_that_it_was_fitted_on_nor_a_copy(task, coded, fill, mine):
    write_csv("corpus.csv", documents() + documents(30))
    mine("quantiser/spy.yaml", "_target_: tests.spies.SpyQuantiser")
    [record] = fill(f"task={task}", "quantiser=spy", "protocol=train_test", "references=false").records
    [(first, of_first), (second, of_second)] = coded
    assert not first & of_first and not second & of_second
    assert len(of_first | of_second) == 60
    assert (len(first | second) == 60) == (task == "cluster")  # the other tasks hold some out
    assert record.diagnostics()["bytes_per_document"] == 12


@pytest.mark.usefixtures("folder")
def test_a_quantiser_object_learns_from_no_query_and_one_that_loses_nothing_changes_no_score(coded):
    X = blobs(70)[0]
    asked = {"queries": X[60:], "judgements": {n: [n, n + 3] for n in range(10)}}
    run_on(np.vstack([X[:60], X[:20]]), None, "none", "task=search", quantisers=["none", SpyQuantiser()], **asked)
    assert [(len(seen), len(seen & own)) for seen, own in coded] == [(30, 0), (30, 0)]
    assert load_results("study")["map"].nunique() == 1


@pytest.mark.usefixtures("folder")
def test_a_quantiser_cannot_claim_fewer_bytes_with_other_codes_than_uint8():
    class Cheat(SpyQuantiser):
        def encode(self, X):
            return X

    with pytest.raises(AssertionError, match="encode must give a uint8 array"):
        run_on(*blobs(), "none", "task=cluster", quantisers=Cheat())
    with pytest.raises(InputError, match=r"quantiser=Cheat was tried .* uint8 array"):
        run_on(*blobs(), "svd", "task=cluster", "bytes=8", quantisers=Cheat())


def test_a_budget_chooses_the_largest_dim_that_fits_and_that_the_corpus_allows(planned):
    cells, _ = planned("quantiser=none,float16,int8,int4,sign", "bytes=9")
    assert cells == [("none", 2), ("float16", 4), ("int8", 9), ("int4", 18), ("sign", 48)]


def test_a_budget_that_overrules_a_typed_dim_says_so(planned):
    cells, notes = planned("quantiser=int8", "bytes=9", "dim=3,5")
    assert cells == [("int8", 9)]
    assert any("dim= is ignored" in note for note in notes)


@pytest.mark.extra
def test_rabitq_pays_for_its_corrections_and_pq_spends_the_budget(planned):
    pytest.importorskip("faiss")
    cells, notes = planned("quantiser=rabitq,pq", "bytes=8,10")
    assert sorted(cells) == [("pq", 32), ("pq", 40), ("rabitq", 16)]
    assert any("rabitq takes more than 8 bytes" in note for note in notes)
    assert planned("quantiser=pq", "bytes=4", "dim=6")[0] == [("pq", 6)]
    with pytest.raises(InputError, match="cannot spend 8 bytes on 6 features"):
        planned("quantiser=pq", "bytes=8", "dim=6")


def test_allocated_bits_spend_any_budget_without_faiss(fill, monkeypatch):
    monkeypatch.setattr(planning, "has_faiss", lambda: False)
    records = fill("task=neighbours", "quantiser=allocated", "bytes=2,8", "dim=6", "references=false").records
    assert sorted(record.diagnostics()["bytes_per_document"] for record in records) == [2, 8]


def test_an_impossible_setting_is_left_out_with_a_note_and_is_an_error_if_nothing_else_remains(planned):
    cells, notes = planned("quantiser=none,int8", "bytes=3")
    assert cells == [("int8", 3)]
    assert any("takes more than 3 bytes" in note for note in notes)
    for keys, cause in [
        (["bytes=3"], "takes more than 3 bytes"),
        (["bytes=0"], "bytes must be a whole number"),
        (["quantiser=pq"], "needs a budget"),
        (["quantiser=int8", "reducer=none"], "is for embeddings"),
        (["reducer=truncate"], "is for embeddings"),
        (["reducer=bm25"], "is for task=search"),
    ]:
        with pytest.raises(InputError, match=cause):
            planned(*keys)


def test_without_faiss_its_quantisers_say_how_to_get_it(planned, monkeypatch):
    monkeypatch.setattr(planning, "has_faiss", lambda: False)
    with pytest.raises(InputError, match="pip install faiss-cpu"):
        planned("quantiser=int8,pq", "bytes=4")


def test_one_fit_serves_every_quantiser_and_every_task_on_the_same_rows(fill, monkeypatch):
    sizes, fit = [], ExactSVD.fit
    monkeypatch.setattr(ExactSVD, "fit", lambda self, X, y=None: sizes.append(X.shape[0]) or fit(self, X))
    keys = ("task=classify,few_labels,cluster", "protocol=train_test", "quantiser=none,int8,sign", "dim=2,4")
    assert len(fill(*keys, "references=false").records) == 18
    assert sorted(sizes) == [48, 60]


def test_a_sliced_model_has_the_bytes_of_one_that_was_fitted_alone(fill):
    records = fill("protocol=train_test", "reducer=svd,pca,scaled_svd,pls,fuzzy_neighbours", "shared_rank=1,20").records
    alone, sliced = (
        {own.cell.reducer.name: own.fits[0]["model_bytes"] for own in records if own.fits[0]["fitted_dim"] == width}
        for width in (3, 20)
    )
    assert len(alone) == 5 and min(alone.values()) > 3 * 48 * 8
    assert sliced == pytest.approx(alone, abs=20)  # a pickle spends a few bytes more on the length of a longer array
    assert all(own.fits[0]["query_seconds"] > 0 for own in records)


def test_the_time_of_a_fit_leaves_out_compiling(monkeypatch):
    from numba.core.compiler_lock import global_compiler_lock

    from replication.experiment import sizes

    monkeypatch.setattr(sizes, "time", SimpleNamespace(process_time=iter([10, 12, 70, 73]).__next__))
    with sizes.Stopwatch() as watch, global_compiler_lock, global_compiler_lock:
        pass
    assert watch.seconds == 5
