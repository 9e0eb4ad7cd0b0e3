"""The paper's claim on other draws and topics, from results with known answers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from replication.analysis.compare.view import View
from replication.analysis.tables.results import Tables
from replication.commands.composing import compose_sweep
from replication.papers.karami import draws, readings, topics
from replication.papers.karami.evidence import recognised
from replication.publish import page
from tests.helpers import ROOT, numbers
from tests.made_up import ALL_EQUAL, THE_OPPOSITE, results


def ahead_by(lead, **settings):
    return results(ALL_EQUAL | {"fc15": [0.9 + lead] * 3, "fc2": [0.9 + lead - 0.001] * 3}, 0.0005, **settings)


def drawn(leads):
    tables = [
        ahead_by(lead, seeds=(i,), dataset="ohsumed", **{"dataset.draw_seed": str(i)}) for i, lead in enumerate(leads)
    ]
    return pd.concat(tables)


def test_the_draw_is_the_unit():
    leads = np.array([0.003, -0.004, -0.001, 0.002, -0.002, -0.003])
    section = draws.section(recognised(View.of(Tables(drawn(leads)))))
    found = section.blocks[0].data.iloc[0]
    expected = stats.ttest_1samp(100 * leads, 0).confidence_interval(1 - 0.05 / 4)
    assert found["comparison"] == "FC-1.5 − SVD"
    assert (found["low"], found["high"]) == pytest.approx(expected)
    assert "2 of 6" in section.findings[1]
    assert all(word in section.findings[2] for word in ("fails", "inconclusive"))
    assert 0.35 < expected.high < 0.36
    assert "0.36 points" in section.findings[4]


@pytest.mark.parametrize(
    ("lead", "verdict", "bound"),
    [(0.02, "significantly more", "more than 2."), (-0.02, "significantly worse", "any lead")],
)
def test_the_draws_can_give_either_verdict(lead, verdict, bound):
    section = draws.section(recognised(View.of(Tables(drawn(lead + np.linspace(0, 0.001, 5))))))
    assert verdict in section.findings[2]
    assert bound in section.findings[4]


@pytest.mark.slow
def test_a_study_of_nothing_but_draws_leaves_out_each_draws_details():
    table = drawn(np.linspace(0, 0.01, 5)).query("dim == 10")
    brief = page(View.of(Tables(table)))
    assert "5 random samples" in brief.title
    assert len(brief.sections) == 2
    other_corpus = results(ALL_EQUAL, dataset="reuters", **{"dataset.draw_seed": ""})
    other_method = results({"nmf": [0.5] * 3}, dataset="ohsumed", **{"dataset.draw_seed": "0"})
    for more in (other_corpus, other_method):
        detailed = page(View.of(Tables(pd.concat([table, more.query("dim == 10")]))))
        assert "All settings, ranked" in [section.title for section in detailed.sections]


def test_topics_place_the_papers_task_among_the_others():
    leads = {"earn": -0.05, "grain": -0.02, "ship": 0.04, "corn": -0.03, "acq": -0.06}
    table = pd.concat(ahead_by(lead, dataset="reuters", **{"dataset.positive": topic}) for topic, lead in leads.items())
    section = topics.section(recognised(View.of(Tables(table))))
    data = section.blocks[0].data.query("method == 'FC-1.5' and metric != 'F1'")
    assert dict(zip(data["task"], data["difference"] / 100, strict=True)) == pytest.approx(leads)
    assert numbers(section.findings[0])[:4] == [10, 5, 2, 8]  # comparisons, tasks, and wins and losses in accuracy
    assert "grain" in section.blocks[-1]
    assert numbers(section.blocks[-1])[:2] == [2, 5]


def test_readings_with_identical_results_count_once():
    table = pd.concat(
        [
            results(THE_OPPOSITE, reading="default"),
            results(THE_OPPOSITE, reading="twin"),
            ahead_by(0.01, reading="kind"),
        ]
    )
    section = readings.section(recognised(View.of(Tables(table))))
    assert "1 of 2" in section.findings[1]
    assert section.blocks[-1].data["same results as"].tolist() == ["", "", "default"]


def test_each_draw_has_its_own_seed(command, monkeypatch):
    swept = []
    monkeypatch.setattr("replication.commands.sweep.run_sweep", lambda config, cells, *rest: swept.extend(cells))
    assert command("run", "experiment=draws", "dim=10", "hydra/launcher=basic").status == 0
    assert {(cell.seed, cell.dataset.settings["draw_seed"]) for cell in swept} == {(i, i) for i in range(30)}


@pytest.mark.parametrize(("overrides", "starts"), [([], 2), (["reducer.n_init=3"], 3)])
def test_the_authors_habits_reach_only_the_reducers_that_have_starts(overrides, starts):
    svd, fuzzy = compose_sweep(["reading=authors_habits", "reducer=svd,fc2", *overrides]).cells
    assert svd.tokens.name == "tm"
    assert "n_init" not in svd.reducer.settings
    assert fuzzy.reducer.settings["n_init"] == starts


def test_the_verdict_that_the_papers_report_quotes_is_that_of_the_committed_samples():
    view = recognised(View.of(Tables.read(ROOT / "reports/draws")))
    held, samples = draws.stored_verdict()
    assert f"holds in {held} of {samples} random" in draws.section(view).findings[1]
