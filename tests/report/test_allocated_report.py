"""The committed report on allocated bits agrees with its tables, and its script fits on no stored document."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.allocated import runs, trial
from benchmarks.allocated.candidates import CANDIDATES, CHOSEN, METHODS
from benchmarks.allocated.page import page
from benchmarks.allocated.vector_sets import divided
from replication import AllocatedBitsQuantiser
from replication.corpora.corpus import Labels
from replication.experiment.shipped import shipped_choice
from replication.report.pages import markdown_page
from tests.helpers import ROOT

REPORT = ROOT / "reports/allocated"


def test_the_page_is_what_its_tables_give():
    assert markdown_page(page(REPORT)) == (REPORT / "README.md").read_text()


def test_the_defaults_are_the_chosen_candidates():
    chosen, usual = CANDIDATES[CHOSEN](8), AllocatedBitsQuantiser(8)
    assert (type(chosen), chosen.get_params()) == (type(usual), usual.get_params())
    settings = shipped_choice("quantiser", "allocated").settings
    assert (settings["power"], settings["max_iter"]) == (usual.power, usual.max_iter)


def test_a_halved_collection_keeps_its_judgements_and_no_copy_of_a_fitted_row():
    X = np.random.default_rng(0).normal(size=(40, 8))
    copies = [[60 + row, own, 1] for row in range(40) for own in range(row, 60, 40)]  # query n is document n
    labels = Labels(np.full(100, -1), [], None, None, None, np.array(copies), np.arange(60), np.full(40, -1))
    data = divided(np.vstack([X, X[:20], X]), labels)
    assert (len(data.fitted) + len(data.labels.documents), len(data.labels.queries)) == (60, 20)
    assert (data.fitted @ data.unseen.T).max() < 0.999
    for row in trial.scores(data, None, None, trial.HALVES):
        assert (row["ndcg_at_10"], row["neighbour_recall"]) == pytest.approx((1, 1))


def test_a_run_adds_only_the_missing_rows(tmp_path):
    np.save(vectors := tmp_path / "mine.npy", np.random.default_rng(0).normal(size=(80, 6)))
    path, ours = tmp_path / "scores.csv", {"allocated": METHODS["allocated"]}
    runs.fill(path, [str(vectors)], [1], ours, ["test"])
    first = path.read_text()
    runs.fill(path, [str(vectors)], [1, 2], ours, ["test"])
    assert path.read_text().startswith(first)
    assert pd.read_csv(path)["bytes"].tolist() == [1, 2]
