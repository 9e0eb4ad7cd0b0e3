"""What users keep of the other tasks and of quantisers. The files in fixtures/format-2 must open in every release."""

import shutil
import tarfile

import numpy as np
import pandas as pd
import pytest

from replication import load_results, load_tables
from tests.helpers import FIXTURES


@pytest.fixture
def stored(folder):
    shutil.copytree(FIXTURES / "format-2", folder, dirs_exist_ok=True)


@pytest.mark.usefixtures("stored")
def test_a_stored_study_and_its_tables_open_whole_and_verify(command):
    expected = pd.read_csv("tables/results.csv").dropna(axis=1, how="all")
    numbers = expected.select_dtypes("number").columns.intersection(
        load_results("study").select_dtypes("number").columns
    )
    assert {"ndcg_at_10", "neighbour_recall", "v_measure", "macro_f1", "model_bytes"} <= set(numbers)
    for source in ("study", "tables"):
        pd.testing.assert_frame_equal(load_results(source)[numbers], expected[numbers], check_dtype=False)
        sizes = [table for name, table in load_tables(source).items() if name.endswith("ranking_1")]
        assert [table["low"].notna().all() for table in sizes] == [True] * 5
    assert command("verify", "tables", "--all").text.count("matches") == 10


@pytest.mark.usefixtures("stored")
def test_a_stored_export_gives_the_same_codes(command):
    with tarfile.open("export.tar.xz") as archive:
        archive.extractall(filter="data")
    assert command("transform", "small", "queries.npy", "--to", "again.npy").status == 0
    np.testing.assert_array_equal(np.load("again.npy"), np.load("query_codes.npy"))
