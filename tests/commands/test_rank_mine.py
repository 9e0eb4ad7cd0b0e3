"""Ranking a user's method among the benchmark's, from the shell and from Python, and submitting it."""

import json
import shutil
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import yaml
from sklearn.decomposition import TruncatedSVD

import fuzzylash
from benchmarks.leaderboard import results
from replication import load_results, load_tables
from replication.analysis.compare.by_task import leaderboards, with_validated_settings
from replication.analysis.compare.view import View
from replication.analysis.tables.benchmark import with_benchmark
from replication.analysis.tables.collect import open_tables
from replication.commands.composing import compose_sweep
from replication.experiment import shipped
from replication.experiment.cell import Choice
from replication.experiment.running.runner import run as run_cells
from replication.experiment.store.study import Study
from replication.publish import sections
from replication.report.document import Table
from tests.helpers import documents, findings, write_csv

NOISY = """
import numpy as np
from sklearn.decomposition import TruncatedSVD
class Noisy:
    def __init__(self, n_components, noise=0, needs_labels=False):
        self.n_components, self.noise, self.needs_labels = n_components, noise, needs_labels
    def fit(self, X, y=None):
        assert not self.needs_labels or len(y)
        self.svd_ = TruncatedSVD(self.n_components, random_state=0).fit(X)
        return self
    def transform(self, X):
        features = self.svd_.transform(X)
        return features + self.noise * np.sin(1e4 * features)
"""


def ship():
    Path("shipped").mkdir(exist_ok=True)
    for name, data in open_tables(Path("theirs")).files().items():
        Path("shipped", name).write_bytes(data)


def with_noisy(mine):
    mine("noisy_module.py", NOISY)
    mine("reducer/noisy.yaml", "_target_: noisy_module.Noisy\nn_components: ${dim}\nnoise: 0\nneeds_labels: false")


@pytest.fixture
def benchmark(mine, monkeypatch):
    """A small benchmark in the place of the shipped one, and a way to run on its corpora."""
    for seed, name in enumerate("abc"):
        write_csv(f"{name}.csv", documents(150, seed=seed))
        mine(f"dataset/{name}.yaml", f"_target_: replication.corpora.custom.load_custom\npath: {name}.csv")
    mine("reducer/mine.yaml", "_target_: sklearn.decomposition.TruncatedSVD")

    def run(*overrides, every_task=False):
        keys = ["experiment=benchmark", "task=classify", "dataset=a,b,c", "dim=2,4", "classifier=logistic", *overrides]
        keys = [key for key in keys if not (every_task and key == "task=classify")]
        sweep = compose_sweep([*keys, f"hydra.searchpath=['file://{Path.cwd()}/mine']"])
        return run_cells(sweep.cells, Study(Path(sweep.config.output)), adapt=True)

    run("reducer=svd,chi2,random_projection", "output=theirs")
    ship()
    monkeypatch.setattr(shipped, "BENCHMARK", Path("shipped"))
    return run


@pytest.mark.usefixtures("blank_figures")
@pytest.mark.slow
def test_with_benchmark_gives_what_running_everything_would(benchmark, command):
    assert len(benchmark("reducer=mine,svd", "output=own").records) == 12
    outcome = command("report", "own", "--with-benchmark")
    assert outcome.text.startswith("mine is number")
    benchmark("reducer=mine", "output=theirs")
    merged, whole = load_tables("own/report"), load_tables("theirs", "macro_f1")
    pd.testing.assert_frame_equal(merged["classify_terms_overall"], whole["leaderboard"])
    pd.testing.assert_frame_equal(merged["against_baseline"], whole["against_baseline"])
    assert set(load_results("own")["reducer"]) == {"mine", "svd"}


@pytest.mark.parametrize(
    "variant", ["reducer.scores=u", "weighting=binary", "tokens=letters", "shared_rank=50", "a file", "an object"]
)
@pytest.mark.slow
def test_with_benchmark_compares_all_with_the_benchmarks_svd(variant, benchmark, mine):
    benchmark("reducer=pca", "weighting=binary", "output=theirs")  # as LDA, it has no SVD on its own weights
    ship()
    benchmark("reducer=svd", "dim=2,3,4", "output=own", *([variant] if "=" in variant else ["reducer.scores=u"]))
    own = open_tables(Path("own"))
    if "=" not in variant:
        settings = {"_target_": "sklearn.decomposition.TruncatedSVD", "_given_": variant == "an object"}
        own.cells = {key: replace(cell, reducer=Choice("svd", settings)) for key, cell in own.cells.items()}
    own.results["macro_f1"] = 0.123
    Path("alone").mkdir()
    Path("alone/results.csv").write_bytes(with_benchmark(own).files()["results.csv"])
    theirs = load_results("shipped", reducer="svd").query("fold == 'test'")
    for view in (View.of(with_benchmark(own), "macro_f1"), View.of(open_tables(Path("alone")), "macro_f1")):
        tables = {
            block.name: block.exported for part in sections(view) for block in part.blocks if isinstance(block, Table)
        }
        compared = tables["against_baseline"]
        assert sorted(compared["baseline"]) == pytest.approx(sorted(theirs["macro_f1"].tolist() * 4))
        assert (compared["macro-F1"] == 0.123).sum() == 6
        baseline = (
            tables["classify_terms_overall"].set_index("method").loc[leaderboards(view)[0].entries.baseline.label]
        )
        assert baseline["macro-F1"] == pytest.approx(theirs["macro_f1"].mean())


def test_with_benchmark_counts_the_cells_and_warnings_of_both(benchmark):
    def warned(**cells):
        return {kind: {"cells": count, "example": kind} for kind, count in cells.items()}

    stored = Path("shipped/study.json")
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"warnings": warned(both=3, theirs=1)}))
    benchmark("reducer=mine,pca,skmeans", "output=own")  # as many cells as theirs, in the same environment
    own = open_tables(Path("own"))
    own.about.warnings = warned(both=2, own=4)
    about = with_benchmark(own).about
    assert about.warnings == warned(both=5, theirs=1, own=4)
    assert sum(made.cells for made in about.environments) == 36
    assert with_benchmark(open_tables(Path("shipped"))).about.warnings == warned(both=3, theirs=1)


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("seed=1", "another split"),
        ("protocol.validation=0.2", "another split"),
        ("dataset._benchmark_.version=3", "version 3 of the protocol"),
        ("dataset._benchmark_.test=20", "its digest is"),
        ("dataset._benchmark_=null", "does not follow the benchmark's protocol"),
    ],
)
def test_with_benchmark_refuses_what_cannot_be_compared(override, cause, benchmark, command):
    benchmark("reducer=mine", "output=own", override)
    outcome = command("report", "own", "--with-benchmark")
    assert outcome.status == 1
    assert cause in outcome.text


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["dataset=trec", "reducer=svd"], {"classify": 6, "few_labels": 3, "cluster": 3}),
        (["dataset=cisi", "reducer=svd"], {"search": 7, "neighbours": 4}),
        (["dataset=trec,cisi", "reducer=svd", "task=cluster,neighbours"], {"cluster": 3, "neighbours": 4}),
        (["dataset=trec,cisi", "quantiser=int4"], {"search": 4, "neighbours": 4}),
    ],
    ids=str,
)
def test_a_typed_task_or_corpus_chooses_among_the_grids(keys, expected):
    assert Counter(cell.task.name for cell in compose_sweep(["experiment=benchmark", *keys]).cells) == expected


@pytest.mark.usefixtures("blank_figures")
@pytest.mark.slow
def test_a_study_of_some_corpora_or_of_version_1_is_ranked_on_its_corpora(benchmark, command):
    benchmark("reducer=mine", "dataset=b", "dataset._benchmark_.version=1", "output=own")
    assert (
        "of 4 in classification on terms (2 dimensions, 1 corpus)" in command("report", "own", "--with-benchmark").text
    )
    assert set(load_results("own/report")["dataset"]) == {"b"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "tasks"),
    [
        (["reducer=noisy"], {"classify", "few_labels", "cluster"}),
        (["reducer=noisy", "reducer.needs_labels=true"], {"classify"}),
        (["reducer=chi2"], {"classify"}),
    ],
    ids=["unsupervised", "found to need labels", "supervised"],
)
def test_a_reducer_that_needs_labels_enters_classification_alone(keys, tasks, benchmark, mine):
    with_noisy(mine)
    outcome = benchmark(*keys, "dataset=a", "dim=2", "output=own", every_task=True)
    assert (outcome.failures, {record.cell.task.name for record in outcome.records}) == ([], tasks)


@pytest.mark.slow
def test_the_validation_split_chooses_among_settings_whatever_the_test_set_says(benchmark, mine):
    with_noisy(mine)
    benchmark("reducer=svd", "task=cluster", "output=theirs")
    ship()
    benchmark("reducer=noisy", "reducer.noise=0,50", "task=classify,cluster", "output=own")
    own = open_tables(Path("own"))
    flattered = (own.results["reducer.noise"] == "50") & (own.results["fold"] != "validation")
    own.results.loc[flattered, "macro_f1"] = 1.0

    def report(tables):
        parts = sections(View.of(with_benchmark(tables)))
        places = next(block for part in parts for block in part.data if block.name == "your_methods")
        return set(places.exported["method"]), " ".join(text for part in parts for text in part.findings)

    methods, text = report(own)
    assert methods == {"noisy (noise=0)"}
    assert "best on the validation splits" in text
    methods, text = report(own.where({"task": "cluster"}))
    assert len(methods) == 2
    assert "ranked separately" in text


@pytest.mark.slow
def test_the_chosen_setting_also_serves_before_a_quantiser_and_takes_the_chosen_name(benchmark, mine):
    with_noisy(mine)
    benchmark("reducer=noisy", "reducer.noise=0,50", "output=own")
    benchmark(
        "reducer=noisy",
        "reducer.noise=0,50",
        "output=own",
        "task=neighbours",
        "tokens=words",
        "quantiser=int8",
        "bytes=4",
    )
    view, notes = with_validated_settings(View.of(open_tables(Path("own")), chosen_names={"noisy": "Ours"}))
    assert notes == ["Of 2 settings, Ours (noise=0) is the best on the validation splits, so it alone is ranked."]
    assert set(view.settings["family"].map(str)) == {"Ours", "Ours + int8"}
    assert set(view.settings["reducer.noise"]) == {"0"}


def test_times_of_another_machine_are_not_compared(benchmark):
    benchmark("reducer=mine", "dataset=a", "output=own")
    stored, here = Path("shipped/study.json"), open_tables(Path("own")).about.environments[0].machine
    for machine, is_timed in ((here, True), ("another", False)):
        stored.write_text(json.dumps(json.loads(stored.read_text()) | {"timed_on": machine}))
        [board] = leaderboards(View.of(with_benchmark(open_tables(Path("own")))))
        table = board.by_size[2].table.rename(index=str)
        assert table["query_seconds"].notna().to_dict() == dict.fromkeys(table.index, True) | {"mine": is_timed}
        assert table["model_bytes"].notna().all()


@pytest.mark.slow
def test_python_ranks_objects_as_the_shell_ranks_files(benchmark):
    keys = [f"hydra.searchpath=['file://{Path.cwd()}/mine']", "classifier=logistic"]
    candidates = [TruncatedSVD(n_iter=7), TruncatedSVD(n_iter=9)]
    found = fuzzylash.benchmark({"LSA": candidates}, task="classify", corpora=["a", "c"], dims=[2, 4], overrides=keys)
    scores = found.ranking().pivot_table("score", "size", "method")
    [name] = [method for method in scores if method.startswith("LSA")]
    expected = load_results("shipped", reducer="svd", dataset=["a", "c"]).query("fold == 'test'")
    assert scores["SVD"].tolist() == pytest.approx(expected.groupby("dim")["macro_f1"].mean().tolist())
    assert scores[name].tolist() == pytest.approx(scores["SVD"].tolist(), abs=0.05)
    assert f"{name} is number" in repr(found)
    assert found.plot().get_figwidth() == 3.5
    assert set(found.results["reducer"]) == {"LSA"}


@pytest.mark.usefixtures("blank_figures")
@pytest.mark.slow
def test_an_entry_can_be_verified_alone_and_joins_the_leaderboard(benchmark, mine, command, monkeypatch):
    with_noisy(mine)
    benchmark("reducer=noisy", "reducer.noise=0,50", "output=own")
    assert "Fill in authors" in command("submit", "own", "--config-dir", "mine", "--name", "Noisy SVD").text
    assert "not empty" in command("submit", "own", "--config-dir", "mine").text
    entry = Path("entries/noisy")
    assert yaml.safe_load((entry / "conf/reducer/noisy.yaml").read_text())["n_components"] == "${dim}"
    assert set(load_results(entry)["reducer.noise"]) == {"0"}
    grid = list(open_tables(Path("shipped")).cells.values())
    shutil.rmtree("mine")
    sys.modules.pop("noisy_module")

    def verify():
        return command("verify", entry, "--config-dir", entry / "conf", "--all")

    assert "Fill in authors" in verify().text
    said = entry / "entry.yaml"
    said.write_text(said.read_text().replace("authors: ''", "authors: The example's authors"))
    assert verify().status == 0, verify().text
    said.write_text((good := said.read_text()).replace("name: ", "name: `"))
    assert "line 2" in verify().text
    said.write_text(good)

    monkeypatch.setattr(results, "grid", lambda: grid)
    Path("shipped/README.md").write_text("\n## Provenance\n")  # as the committed report has
    results.publish(Path("shipped"), Path("entries"))
    tables = load_tables("shipped")
    assert tables["methods"].query("method.str.startswith('Noisy SVD')")["source"].tolist() == ["The example's authors"]
    assert not any("is number" in text for text in findings("shipped"))  # it is no longer the reader's own

    def in_table(change):
        return lambda path: change(pd.read_csv(path, dtype={"cell": str})).to_csv(path, index=False)

    def in_text(old, new):
        return lambda path: path.write_text(path.read_text().replace(old, new))

    edits = [
        ("results.csv", in_table(lambda table: table.assign(macro_f1=table["macro_f1"] * 0.99)), "macro_f1 is"),
        ("results.csv", in_table(lambda table: table.assign(model_bytes=1)), "model_bytes is 1 "),
        ("results.csv", in_table(lambda table: table.drop(columns="macro_f1")), "macro_f1"),
        ("results.csv", in_table(lambda table: table.drop(columns="model_bytes")), "no model_bytes"),
        ("results.csv", in_table(lambda table: table.assign(outdated=(table["dim"] == 2) * 1)), "outdated"),
        ("diagnostics.csv", in_table(lambda table: table.assign(uses_labels=0)), "use of labels"),
        ("predictions.npz", Path.unlink, "lacks the predictions"),
        ("conf/reducer/noisy.yaml", in_text("noise: 0", "noise: 1"), "does not hold the settings"),
        ("conf/noisy_module.py", in_text("import numpy", "import  numpy"), "not the code"),
    ]
    for name, edit, cause in edits:
        original = (entry / name).read_bytes()
        edit(entry / name)
        outcome = verify()
        assert outcome.status == 1 and cause in outcome.text, outcome.text
        (entry / name).write_bytes(original)


@pytest.mark.slow
def test_only_a_method_of_ones_own_with_unchanged_code_is_submitted(benchmark, mine, command):
    assert "only methods that ship" in command("submit", "theirs").text
    with_noisy(mine)
    benchmark("reducer=noisy,mine", "dataset=a", "output=own")
    assert "--method" in command("submit", "own").text
    mine("noisy_module.py", NOISY + "# edited")
    assert "not the code that ran" in command("submit", "own", "--method", "noisy", "--config-dir", "mine").text
    assert not Path("entries").exists()
