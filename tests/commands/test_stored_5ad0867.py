"""What users stored with release 5ad0867, whose defaults differed. It must open in every later release."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from replication import load_results
from tests.helpers import FIXTURES


@pytest.fixture(autouse=True)
def stored(folder):
    shutil.copytree(FIXTURES / "release-5ad0867", folder, dirs_exist_ok=True)
    shutil.unpack_archive("studies.tar.xz")
    shutil.unpack_archive("exports.tar.xz")


@pytest.mark.parametrize(("study", "cells"), [("study", 2), ("shrunk", 3)])
def test_its_studies_open_whole_and_verify(study, cells, command):
    expected = pd.read_csv(f"{study}/results.csv").dropna(axis=1, how="all").select_dtypes("number")
    found = load_results(study)[expected.columns].replace("", np.nan).astype(float)
    pd.testing.assert_frame_equal(found, expected.astype(float))
    assert command("verify", study, "--all").text.count("matches") == cells


@pytest.mark.usefixtures("blank_figures")
def test_its_files_are_known_as_ours_and_are_written_again(command):
    mistakes = Path("study/errors/mistakes.csv").read_text()
    for arguments in (["sync", "study"], ["report", "study", "--metric", "mcc"], ["errors", "study"]):
        assert command(*arguments).status == 0
    assert Path("study/report/figures/mcc.csv").exists()
    assert Path("study/errors/mistakes.csv").read_text() == mistakes


def test_its_models_give_the_same_labels_and_codes(command):
    assert command("predict", "text", "new_texts.csv", "--to", "again.csv").status == 0
    pd.testing.assert_frame_equal(pd.read_csv("again.csv"), pd.read_csv("text_predictions.csv"))
    assert command("transform", "small", "queries.npy", "--to", "again.npy").status == 0
    np.testing.assert_array_equal(np.load("again.npy"), np.load("query_codes.npy"))


@pytest.mark.extra
def test_its_index_finds_the_same_documents():
    index = pytest.importorskip("faiss").read_index("small/index.faiss")
    np.testing.assert_array_equal(index.search(np.load("queries.npy"), 10)[1], np.load("found.npy"))


def test_scores_that_copies_inflated_choose_no_export_and_are_replaced_by_the_same_sweep(command, fill):
    assert "Run its sweep again" in command("export", "study").text
    keys = ("dataset.id=id", "reducer=svd,fuzzy_neighbours", "folds=3", "tokens=letters")
    assert fill(*keys, "dataset.group_repeats=false").reused == 2
    shutil.rmtree("study")
    shutil.unpack_archive("studies.tar.xz")
    for path in Path("study/requested").iterdir():  # as if it had run here
        path.write_text(path.read_text().replace("/data/", f"{Path.cwd()}/"))
    records = fill(*keys).records
    assert [record.totals.straddling_duplicates for record in records] == [0, 0]
    assert set(load_results("study")["cell"]) == {record.cell.id for record in records}
