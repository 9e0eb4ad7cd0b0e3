"""Figures and tables as a paper needs them."""

import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from replication.analysis.compare.view import View
from replication.analysis.tables.results import Tables
from replication.publish import page
from replication.report import folder as report_folder
from replication.report.document import Figure, Table
from replication.report.latex import latex_table
from replication.report.plots import _drawn, as_matplotlib
from tests.helpers import ROOT
from tests.made_up import results

CLOSE = {"svd": [0.95, 0.955, 0.96], "nmf": [0.94, 0.957, 0.958], "none": [0.97] * 3}
REPORTS = sorted(path.parent for path in ROOT.glob("reports/*/results.csv"))


def close_curves():
    table = results(CLOSE, 0.001).query("classifier == 'adaboost' and (reducer != 'none' or dim == 10)")
    return table.assign(dim=table["dim"].mask(table["reducer"] == "none", 0))


@pytest.fixture
def plotted(command, monkeypatch):
    """The axes of the figure of accuracy, as `report` draws it with some options."""

    def plot(*options):
        found = {}

        def render(figure, formats, width, plot_options):
            with _drawn(figure, width, plot_options) as canvas:
                found[figure.name] = canvas.axes[0]
            return dict.fromkeys(formats, b"")

        monkeypatch.setattr(report_folder, "render", render)
        close_curves().to_csv("results.csv", index=False)
        assert (outcome := command("report", ".", "--metric", "accuracy", *options)).status == 0, outcome.text
        return found["accuracy"], {line.get_gid(): line.get_ydata()[0] for line in found["accuracy"].lines}

    return plot


def test_a_far_majority_rate_is_written_and_not_drawn(plotted):
    axes, lines = plotted()
    assert set(lines) == {"SVD", "NMF", "unreduced"}
    assert 92 < axes.get_ylim()[0] < 94
    assert [text.get_text() for text in axes.texts] == ["↓ majority rate: 80"]


def test_options_set_the_range_the_title_and_the_lines(plotted):
    axes, lines = plotted("--range", "70", "100", "--title", "R8", "--line", "theirs=91.5")
    assert (axes.get_ylim(), axes.get_title("left")) == ((70, 100), "R8")
    assert (lines["majority rate"], lines["theirs"]) == pytest.approx((80, 91.5))
    assert "majority rate" in plotted("--references", "all")[1]
    assert set(plotted("--references", "none")[1]) == {"SVD", "NMF"}


def test_the_table_by_dims_has_the_best_reduction_of_each_column_in_bold():
    [table] = [block for block in page(View.of(Tables(close_curves()), "accuracy")).data if block.name.endswith("dim")]
    assert list(table.data) == ["method", "10", "20", "30"]
    assert sorted(re.findall(r"\\textbf\{(.*?)\}", latex_table(table, 3.5))) == ["0.950", "0.957", "0.960"]


def test_a_negative_number_that_rounds_to_zero_has_no_sign():
    assert "$-$" not in latex_table(Table("t", "", pd.DataFrame({"method": ["a"], "gap": [-0.0001]})), 3.5)


@pytest.mark.extra
@pytest.mark.parametrize("report", REPORTS, ids=lambda path: path.name)
def test_each_method_has_one_colour_and_every_table_fits_its_width(report, folder):
    blocks, colours = list(page(View.of(Tables.read(report))).data), {}
    for figure in (block for block in blocks if isinstance(block, Figure) and "method" in block.data):
        methods = set(figure.data["method"][~figure.data.get("is_reference", figure.data["method"] == "")].map(str))
        drawn = [line for axes in as_matplotlib(figure, 7).axes for line in axes.lines if line.get_marker() != "None"]
        own = {line.get_gid(): line.get_color() for line in drawn if line.get_gid() in methods}
        assert len(set(own.values())) == len(own), figure.name
        assert {name: colours.setdefault(name, colour) for name, colour in own.items()} == own, figure.name
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    for inches in (3.5, 7):
        tables = [latex_table(block, inches) for block in blocks if isinstance(block, Table) and len(block.data) < 400]
        start = rf"\documentclass{{article}}\usepackage{{booktabs}}\textwidth={inches}in\begin{{document}}"
        Path("all.tex").write_text("\n\n".join([start, *tables, r"\end{document}"]))
        done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "all.tex"], capture_output=True, check=False)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log[-2000:]
        assert not re.findall(r"Overfull.*\n.*", log)


def test_a_range_in_the_wrong_unit_is_refused(command):
    close_curves().to_csv("results.csv", index=False)
    outcome = command("report", ".", "--metric", "accuracy", "--range", "0.8", "1")
    assert (outcome.status, "from 94 to 97" in outcome.text) == (1, True)
    assert not Path("report/README.md").exists()


def test_a_margin_of_accuracy_is_in_points():
    table = results({"svd": [0.8, 0.895, 0.9]}, 0.001).query("classifier == 'adaboost'")
    assert "at most 1 point of accuracy" in page(View.of(Tables(table), "accuracy")).opening.findings[-1]
