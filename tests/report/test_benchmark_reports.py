"""The committed benchmark: its settings are the chosen ones, and its pages agree with its tables."""

import pandas as pd
import pytest

from benchmarks.design_data import DEVELOPMENT
from benchmarks.leaderboard import results, tuning
from benchmarks.leaderboard.page import page
from benchmarks.leaderboard.side_studies import expanded
from replication.analysis.tables.benchmark import shipped_tables
from replication.commands.composing import compose_sweep
from replication.experiment.cell import Choice, effective
from replication.experiment.shipped import BENCHMARK, shipped_choice
from replication.quantisers.quantiser import FEATURES_PER_BYTE
from replication.report.pages import markdown_page
from tests.helpers import ROOT

SETTINGS = ROOT / "reports/benchmark_settings"


def test_the_page_is_what_its_tables_give():
    assert markdown_page(page(SETTINGS, BENCHMARK)) == (SETTINGS / "README.md").read_text()


def test_every_candidate_has_its_scores_on_every_development_corpus():
    scored = pd.read_csv(SETTINGS / tuning.FILE).dropna().groupby(["input", "method", "candidate"])["corpus"].agg(set)
    rivals = tuning.rivals().items()
    declared = [(kind, name, one) for name, own in rivals for kind in own["inputs"] for one in own["candidates"]]
    assert scored.to_dict() == {key: set(DEVELOPMENT) for key in declared}


def test_no_candidate_beats_the_product_quantisers_default():
    means = pd.read_csv(SETTINGS / tuning.QUANTISERS_FILE).pivot_table(
        "neighbour_recall", "method", "features per byte"
    )
    assert means.shape == (2, len(tuning.FEATURE_CANDIDATES))
    assert (means.max(axis=1) - means[FEATURES_PER_BYTE] < tuning.LEAST_GAIN).all()


def test_no_environment_is_counted_twice():
    made = [(one.commit, one.machine, str(one.versions)) for one in shipped_tables().about.environments]
    assert len(made) == len(set(made))


def test_no_requested_cell_is_missing():
    assert shipped_tables().about.missing == []


@pytest.mark.slow
def test_every_rival_runs_with_the_setting_that_the_validation_splits_chose():
    cells = compose_sweep(["experiment=benchmark", "task=classify", "dataset=trec", "dim=50"]).cells
    for row in tuning.outcome(SETTINGS).query("chosen").itertuples():
        files = {cell.reducer.name for cell in cells if cell.tokens.is_pretrained == (row.input == "embeddings")}
        chosen = Choice("", expanded(tuning.rivals()[row.method]["candidates"][row.candidate]))
        assert effective(chosen.arguments) in [effective(shipped_choice("reducer", f).arguments) for f in files], row


def test_its_times_are_of_the_timed_corpora_and_no_english_encoder_reads_chinese():
    tables = shipped_tables()
    timed = tables.diagnostics.dropna(subset="reduce_seconds")["cell"]
    assert {tables.cells[cell].dataset.name for cell in timed} == set(results.TIMED)
    assert tables.results.query("dataset == 'thucnews'")["tokens"].unique().tolist() == ["words"]
