import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from replication import load_results, load_tables
from replication.analysis.compare.view import View
from replication.analysis.scoring.metrics import METRICS
from replication.analysis.tables.collect import open_tables
from replication.analysis.tables.results import Tables
from replication.publish import Options, page, sections, write_report
from replication.report.pages import markdown_page
from replication.report.plots import as_matplotlib
from replication.report.sections.curves import curves_figure
from tests.helpers import ROOT, numbers
from tests.made_up import AS_THE_PAPER_SAYS, THE_OPPOSITE, results


def saved(table):
    Path("given").mkdir(exist_ok=True)
    table.to_csv("given/results.csv", index=False)
    return "given"


def findings(table, **tables):
    return [text for section in sections(View.of(Tables(table, **tables))) for text in section.findings]


def test_figure_3_is_the_mean_over_classifiers_from_results_csv_alone(command):
    table = results(THE_OPPOSITE, 0.01, seeds=(0, 1))
    table.loc[table["classifier"] == "adaboost", "accuracy"] -= 0.03
    assert command("report", saved(table)).status == 0
    drawn = pd.read_csv("given/report/figures/figure3.csv")
    assert drawn.query("method == 'FC-1.5'")["accuracy"].tolist() == pytest.approx([0.79, 0.83, 0.87])
    assert Path("given/report/figures/figure3.pdf").read_bytes().startswith(b"%PDF")
    assert not re.search(r'(src|href)="(?!data:|#)', Path("given/report/index.html").read_text())
    assert all(
        Path("given/report", link).exists()
        for link in re.findall(r"\]\((.+?)\)", Path("given/report/README.md").read_text())
    )
    pd.testing.assert_frame_equal(load_tables("given")["figure3"], drawn, check_dtype=False, rtol=1e-5)


def test_options_choose_metric_cells_width_and_format(command):
    options = [
        "--to",
        "out",
        "--metric",
        "f1",
        "--where",
        "reducer=svd,fc2",
        "dim=10,30",
        "--width",
        "3.5",
        "--format",
        "svg",
    ]
    assert "covers only" in command("report", saved(results(THE_OPPOSITE)), *options).text
    assert pd.read_csv("out/figures/f1.csv")["f1"].tolist() == [0.475, 0.48, 0.425, 0.435]
    assert Image.open("out/figures/f1.png").width == 770
    assert Path("out/figures/f1.svg").exists()
    assert len(load_results("given", reducer="svd", dim=[10, 20])) == 30


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent"], "neither records nor"),
        (["given", "--metric", "auc"], "no metric auc"),
        (["given", "--where", "dim=11"], "No chosen cell has dim=11"),
        (["given", "--where", "dim=10", "--to", "given"], "would overwrite"),
        (["given", "--to", "."], "did not write, or what was edited since: README.md"),
    ],
)
def test_bad_requests_lose_nothing(arguments, cause, command):
    Path("README.md").write_text("mine")
    saved(results(THE_OPPOSITE))
    outcome = command("report", *arguments)
    assert outcome.status == 1
    assert cause in outcome.text
    assert Path("README.md").read_text() == "mine"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda t: t.drop(columns="f1"), "lacks 1 column: f1"),
        (lambda t: t.assign(accuracy="high"), "line 2: accuracy is 'high'"),
        (lambda t: t.assign(accuracy=95), "between 0 and 1"),
        (lambda t: pd.concat([t, t[:1]]), "repeats the cell"),
    ],
)
def test_a_damaged_results_file_names_its_fault(damage, cause, command):
    assert cause in command("report", saved(damage(results(THE_OPPOSITE)))).text


def test_a_results_file_from_a_spreadsheet_gives_the_same_tables(folder):
    table = results(THE_OPPOSITE, 0.01)
    expected = load_tables(saved(table))["claims"]
    edited = table.assign(dim=table["dim"].astype(float), remark=["look"] + [""] * (len(table) - 1))
    edited.rename(columns=str.upper).to_csv("given/results.csv", index=False, sep=";", encoding="utf-16")
    pd.testing.assert_frame_equal(load_tables("given")["claims"], expected)
    assert load_results("given", dim=10)["dim"].dtype == int


def test_one_cell_with_a_hostile_name(command):
    table = results({"$\\frac{$<i>": [0.9] * 3})[:5]
    assert "$\\frac{$<i> at 10" in command("report", saved(table)).text
    assert "<i>" not in Path("given/report/index.html").read_text()


def test_settings_that_differ_are_never_averaged_and_holes_are_named(folder):
    table = pd.concat([results(THE_OPPOSITE), results(AS_THE_PAPER_SAYS, weighting="tfidf")])
    tables = load_tables(saved(table[5:]))
    assert tables["holes"].to_numpy().tolist() == [["made_up, count", "FC-1.5", 10, "random forest", 0]]
    curves = tables["figure3"].query("method == 'FC-1.5'")
    assert curves["accuracy"].tolist() == pytest.approx([0.84, 0.88, 0.96, 0.96, 0.96])


def test_a_reading_in_which_the_paper_is_right_comes_first(plan):
    default = results(THE_OPPOSITE, reading="default")
    changed = results({"fc15": [0.99] * 3, "fc2": [0.98] * 3}, reading="kind")
    cells = {
        row.cell: plan(f"reducer={row.reducer}", f"classifier={row.classifier}", "reading=five_starts")[0]
        for row in changed.drop_duplicates("cell").itertuples()
    }
    first, second = findings(pd.concat([default, changed]), cells=cells)[:2]
    assert "holds on every corpus under kind" in first
    assert numbers(second)[:3] == [1, 2, 2.5]
    assert "Under no" in findings(pd.concat([default, changed]))[0]  # without `only`, nothing stands in for SVD


def test_the_ranking_names_the_best_its_equals_and_the_smallest_near_it():
    best, alike, smallest, baseline = findings(
        results({"nmf": [0.5, 0.79, 0.8], "svd": [0.1, 0.2, 0.3]}).query("classifier == 'adaboost'")
    )
    assert "NMF at 30" in best
    assert "F1 0.400" in best
    assert "better than every other" in alike
    assert "NMF at 20" in smallest
    better, _, worse = baseline.partition("worse")
    assert "NMF (3 of 3" in better
    assert "NMF" not in worse


@pytest.mark.parametrize("noise", [0.0001, 0.2])
def test_advice_for_a_cheaper_setting_bounds_the_loss(noise):
    curves = {"pls": [0.71, 0.899, 0.9], **dict.fromkeys(["svd", "pca", "nmf", "chi2"], (0.3, 0.4, 0.5))}
    table = results(curves).query("classifier == 'adaboost'")
    swing = table["fold"].map({"0": -1, "1": 1}).fillna(0) * (table["dim"] < 30)
    table["f1"] = table["accuracy"] + 0.45 * noise * swing
    made = page(View.of(Tables(table)))
    [low] = [block.data["low"].iloc[1] for block in made.data if block.name == "ranking_1"]
    advice = made.opening.findings[2]
    assert "PLS at 20" in advice
    assert advice.startswith("The smallest setting that loses at most 0.01") == (low > -0.01) == (noise < 0.01)
    assert noise < 0.01 or 0 <= numbers(advice)[-1] + low < 0.001


def test_control_characters_in_labels_show_and_do_nothing(fill, command):
    classes, methods = ["a\x1b[31m", "a\x07[31m", "a<U+001B>[31m", "b\tc\u202e"], ["m\x00", "m\r", "m\n"]
    fill("folds=2", "reducer=svd,pca,nmf", "dim=2,3")
    tables = open_tables(Path("study"))
    tables.results["reducer"] = tables.results["reducer"].map(dict(zip(["svd", "pca", "nmf"], methods, strict=True)))
    both = [tables.results.assign(dataset=name, cell=tables.results["cell"] + name[1:]) for name in ("c", "c\x9b")]
    tables.results, tables.records = pd.concat(both, ignore_index=True), None
    tables.confusion = pd.DataFrame(
        [(cell, true, said, 1) for cell in tables.cells for true in classes for said in classes],
        columns=["cell", "true", "predicted", "count"],
    )
    tables.top_terms["words"] = "term\x08"
    manifest = write_report(tables, Path("out"), Options("f1", formats=("svg",)))
    written = {
        name: Path("out", name).read_bytes() for name in manifest.files if not name.endswith(("png", "gz", "npz"))
    }
    for name, data in (written | {"findings": " ".join(manifest.findings).encode()}).items():
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", data.decode()), name
    for name in ("README.md", "index.html", "figures/f1.svg", "tables/f1_by_dim.tex"):
        assert all(code in written[name] for code in (b"U+0000", b"U+000D", b"U+000A")), name
    assert set(load_results("out")["reducer"]) == set(methods)
    assert set(load_tables("out")["classes_1"]["class"]) == set(classes)
    assert pd.read_csv("out/tables/classes_1.csv")["class"].nunique() == len(classes)


def test_one_comparison_is_singular():
    table = results({"nmf": [0.8] * 3, "svd": [0.1] * 3}).query("classifier == 'adaboost' and dim == 10")
    assert "1 of 1 comparison)" in findings(table)[-1]


def test_holdout_chooses_on_validation_and_reports_test():
    table = (
        results({"svd": [0.7, 0.8, 0.9]}, protocol="holdout").query("classifier == 'adaboost' and fold < '2'").copy()
    )
    table["fold"] = table["fold"].map({"0": "validation", "1": "test"})
    table.loc[table["fold"] == "validation", "f1"] = [0.1, 0.9, 0.2]
    assert all(fact in findings(table)[0] for fact in ("SVD at 20", "on the validation split", "test F1 0.400"))


@pytest.mark.parametrize(
    "report", sorted(path.parent for path in ROOT.glob("reports/*/results.csv")), ids=lambda p: p.name
)
@pytest.mark.slow
def test_committed_pages_are_what_their_results_give(report):
    assert (
        markdown_page(page(replace(View.of(Tables.read(report)), folder=f"reports/{report.name}")))
        == (report / "README.md").read_text()
    )


@pytest.mark.parametrize(
    ("sizes", "caption"), [((2, 2), "Bands are"), ((7, 2), "CSV file has"), ((7, 7), "CSV file has")]
)
def test_the_caption_says_which_panels_have_bands(sizes, caption):
    tables = [
        results({f"r{i}": [0.5, 0.6, 0.7] for i in range(size)}, 0.01, dataset=f"c{at}")
        for at, size in enumerate(sizes)
    ]
    view = View.of(Tables(pd.concat(tables, ignore_index=True)))
    figure = curves_figure(view, view.rows, METRICS["f1"])
    assert caption in figure.caption
    assert [bool(axes.collections) for axes in as_matplotlib(figure, 7).axes] == [caption == "Bands are"] * 2
