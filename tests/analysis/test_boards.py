"""The benchmark's leaderboards, against SciPy and hand-made results."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

from replication import load_tables
from replication.analysis.inference.across_corpora import best_elsewhere, can_reject, difference_intervals, pairwise_p
from tests.helpers import findings, page
from tests.made_up import on_corpora, on_two_tasks

CLASSIFIED = {"svd": [0.6] * 4, "fuzzy_neighbours": [0.8, 0.8, 0.58, 0.57], "none": [0.9, 0.91, 0.9, 0.92]}
CLUSTERED = {"svd": [0.4, 0.41, 0.42, 0.4], "pca": [0.3] * 4, "none": [0.2] * 4}


def tables(table):
    table.to_csv("results.csv", index=False)
    return load_tables(".")


@pytest.mark.parametrize("n", [2, 3, 4])
def test_a_difference_on_few_corpora_has_students_interval(n):
    differences = np.random.default_rng(n).normal(size=n)
    assert difference_intervals(differences[None])[:, 0] == pytest.approx(
        stats.ttest_1samp(differences, 0).confidence_interval()
    )


@pytest.mark.parametrize("methods", [2, 3, 6, 14])
@pytest.mark.parametrize("corpora", [5, 6, 7, 8, 10, 12])
def test_a_test_can_reject_exactly_if_perfectly_ordered_methods_make_it(methods, corpora):
    ordered = np.outer(np.arange(methods), 1 + np.arange(corpora))
    assert can_reject(methods, corpora) == (pairwise_p(ordered).min() < 0.05)


def test_a_method_chosen_without_a_corpus_has_no_luck_on_it():
    assert best_elsewhere(np.array([[9, 0, 0], [1, 1, 1], [0, 9, 0]])).tolist() == [1, 1, 0]
    noise = np.random.default_rng(0).normal(size=(400, 20, 8))
    assert noise.mean(axis=2).max(axis=1).mean() > 0.5
    assert abs(np.mean([own[best_elsewhere(own), range(8)] for own in noise])) < 0.08


def test_each_task_has_its_board_and_its_verdict_on_reducing(folder):
    found = tables(on_two_tasks(CLASSIFIED, CLUSTERED))
    board = found["cluster_terms_overall"].set_index("method")
    assert board["V-measure"].to_dict() == pytest.approx({"SVD": 0.4275, "PCA": 0.32, "unreduced": 0.2})
    assert board["difference"]["PCA"] == pytest.approx(-0.1075)
    [lead] = found["best_methods"].query("task == 'clustering' and size == '30 dimensions'")["minus unreduced"]
    assert re.match(r"\+0\.23[78] \(", lead)
    assert findings(".")[0].endswith("clearly helps clustering on terms.")  # classification loses 0.07 to 0.32
    tables(on_two_tasks(CLASSIFIED, CLUSTERED | {"none": [0.5] * 4}))
    assert findings(".")[0].endswith("clearly hurts clustering on terms.")


def test_our_methods_are_marked_and_ranked_on_the_confirmation_corpora_too(folder):
    found = tables(on_two_tasks(CLASSIFIED, CLUSTERED))
    assert "fuzzy neighbours (ours)" in found["best_methods"]["first"].tolist()
    [row] = found["our_methods"].to_dict("records")
    assert (row["all corpora"], row["confirmation corpora"]) == ("1, 1, 1", "2, 2, 2")
    assert "lose to SVD in classification" in page(".")


def test_the_share_of_our_lead_that_scaled_svd_gives_is_stated(folder):
    classified = {"svd": [0.6] * 4, "scaled_svd": [0.65] * 4, "fuzzy_neighbours": [0.8] * 4}
    tables(on_two_tasks(classified, CLUSTERED))
    assert "25% in classification on terms" in page(".")


def test_if_a_supervised_reducer_is_first_the_best_unsupervised_one_is_named_too(folder):
    table = on_two_tasks({"svd": [0.6] * 4, "pca": [0.5] * 4, "chi2": [0.8] * 4, "none": [0.7] * 4}, CLUSTERED)
    pd.DataFrame({"cell": table["cell"], "uses_labels": (table["reducer"] == "chi2") * 1}).drop_duplicates().to_csv(
        "diagnostics.csv", index=False
    )
    best = tables(table)["best_methods"].query("size == '10 dimensions'")
    assert best["first"].tolist() == ["chi-square", "SVD", "SVD"]
    assert best["task"].str.contains("unsupervised").tolist() == [False, True, False]
    assert best["minus unreduced"].iloc[1].startswith("−0.090")
    assert "clearly hurts classification" in findings(".")[0]


def test_terms_and_embeddings_are_ranked_apart(folder):
    terms = on_two_tasks(CLASSIFIED, CLUSTERED).query("task == 'cluster'")
    embeddings = terms.assign(tokens="minilm", cell=terms["cell"] + "e", v_measure=1 - terms["v_measure"])
    rankings = tables(pd.concat([terms, embeddings]))["rankings"]
    first = rankings.query("place == 1 and size == 10 and `corpus set` == 'all'")
    assert first[["input", "method", "baseline"]].to_numpy().tolist() == [
        ["terms", "SVD", "SVD"],
        ["embeddings", "PCA", "PCA"],
    ]


def test_the_unreduced_score_is_shown_only_beside_its_own_classifiers(folder):
    table = on_two_tasks(CLASSIFIED, CLUSTERED).query("reducer != 'none' or classifier == 'adaboost'")
    found = tables(table)
    assert found["rankings"].query("method == 'unreduced'")["classifier"].unique().tolist() == ["AdaBoost"]
    assert pd.isna(found["classify_terms_overall"].set_index("method")["macro-F1"]["unreduced"])


def test_a_quantiser_never_competes_at_fewer_bytes_than_it_takes(folder):
    table = on_two_tasks(CLASSIFIED, CLUSTERED).query("task == 'cluster' and reducer != 'none'")
    size = table["dim"].map({10: 16, 20: 32, 30: 64}) + (table["reducer"] == "pca")
    rankings = tables(table.assign(quantiser="int8", bytes_per_document=size))["rankings"]
    sizes = rankings.groupby("method")["size"].unique().map(list).to_dict()
    assert sizes == {"SVD + int8": [16, 32, 64], "PCA + int8": [32, 64, 128]}


def test_empty_rows_collapse_and_failure_to_converge_get_footnotes(folder):
    table = on_two_tasks(CLASSIFIED, CLUSTERED).query("task == 'cluster'")
    cells = table.query("reducer == 'pca' and dim == 20")["cell"]
    measured = {"empty_share": [0.5, 0.05, 0, 0], "distinct_prototypes": [20, 3, 2, 19], "converged": [1, 1, 1, 0]}
    pd.DataFrame({"cell": cells, **measured}).to_csv("diagnostics.csv", index=False)
    notes = tables(table)["cluster_terms_overall"].set_index("method")["note"]
    assert re.fullmatch(
        r".*zeros on 1 of 4 corpora; .*collapse on 2 of 4 corpora; .*converges on 1 of 4 corpora", notes["PCA"]
    )
    assert notes["SVD"] == ""


def test_collapsed_features_get_a_footnote_if_the_classifier_chose_its_largest_c(folder):
    table = on_two_tasks(CLASSIFIED, CLUSTERED).query("classifier == 'adaboost'").assign(classifier="tuned_logistic")
    cells = table.query("reducer == 'svd' and dim == 20")["cell"]
    pd.DataFrame({"cell": cells, "distinct_prototypes": [20, 3, 2, 2]}).to_csv("diagnostics.csv", index=False)
    chosen = {"cell": cells, "fold": "test", "parameter": "classifier.C", "value": [10.0, 10.0, 10.0, 1.0]}
    pd.DataFrame(chosen).to_csv("tuning.csv", index=False)
    note = tables(table)["classify_terms_overall"].set_index("method")["note"]["SVD"]
    assert re.fullmatch(r".*collapse on 3 of 4 corpora; they may need a larger C .* on 2 of 4 corpora", note)


@pytest.mark.usefixtures("blank_figures")
def test_a_finding_says_so_if_another_method_than_the_first_has_the_best_mean(command):
    tables(on_two_tasks(CLASSIFIED, CLUSTERED))
    assert "best mean" not in " ".join(findings("."))
    tables(on_two_tasks(CLASSIFIED, CLUSTERED | {"pca": [0.3, 0.3, 0.3, 0.9]}))
    assert command("report", ".").status == 0
    advice = r"SVD ranks first \(V-measure 0\.42[78]; PCA has the best mean, 0\.470\)"
    assert re.search(advice, Path("report/README.md").read_text())


def test_no_interval_on_two_corpora_is_wider_than_a_difference_can_be(folder):
    table = on_two_tasks(CLASSIFIED, {"svd": [0.1, 0.9, 0, 0], "pca": [0.3] * 4, "none": [0.2] * 4})
    found = tables(table.query("task == 'cluster' and dataset in ('r8', 'trec')"))
    assert found["cluster_terms_overall"].set_index("method").filter(like="difference ").loc["PCA"].tolist() == [-1, 1]
    assert found["best_methods"]["minus unreduced"].str.endswith("(−1.000 to +1.000)").all()


@pytest.mark.usefixtures("blank_figures")
def test_a_figures_bars_stay_within_what_the_metric_can_be(command):
    on_two_tasks(CLASSIFIED, {"svd": [0.1, 0.9, 0.1, 0.9], "pca": [0.01] * 4}).to_csv("results.csv", index=False)
    assert command("report", ".").status == 0
    bars = pd.read_csv("report/figures/cluster_terms_by_size.csv").query("method == 'PCA'")
    assert bars["low"].tolist() == [0, 0, 0]
    assert bars["high"].between(0.7, 0.8).all()  # the score plus 3.18 standard errors of 0.231


def test_a_figure_for_a_column_highlights_a_method_under_its_chosen_name(command):
    scores = {name: 0.5 + place / 50 + np.arange(12) % 3 / 100 for place, name in enumerate(["mine", "svd", *"abcdef"])}
    on_corpora(scores).to_csv("results.csv", index=False)
    outcome = command("report", ".", "--width", "3.5", "--name", "mine=Ours, v2", "--where", "classifier=adaboost")
    assert outcome.status == 0, outcome.text
    image = Image.open("report/figures/leaderboard_by_size.png")
    assert image.width / image.info["dpi"][0] == pytest.approx(3.5, abs=0.01)
    assert image.height < image.width
    data = pd.read_csv("report/figures/leaderboard_by_size.csv")
    assert data["method"][0] == "Ours, v2"  # though it is the worst
    assert data["method"].nunique() == 6
    assert data.query("method != 'SVD'")[["low", "high"]].notna().all(axis=None)
    assert "no method other" in command("report", ".", "--name", "other=X").text


@pytest.mark.extra
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_every_table_and_figure_compiles_and_fits_a_column(command):
    on_two_tasks(CLASSIFIED, CLUSTERED).to_csv("results.csv", index=False)
    assert command("report", ".", "--width", "3.5", "--name", r"svd=&_%#{x}\y~^<é>").status == 0
    assert Path("report/tables/cluster_terms_by_size.tex").read_text().count(r"\textbf") == 3

    def compiled(parts):
        preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\textwidth=3.51in\parindent=0pt"
        Path("paper.tex").write_text("\n\n".join([preamble, r"\begin{document}", *parts, r"\end{document}"]))
        done = subprocess.run(
            ["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, stdin=subprocess.DEVNULL
        )
        assert done.returncode == 0, done.stdout.decode(errors="replace")
        return done.stdout.decode(errors="replace")

    tables = [rf"\input{{{path}}}" for path in Path("report/tables").glob("*.tex")]
    assert "Overfull" not in compiled([*tables, r"\includegraphics{report/figures/cluster_terms_by_size.pdf}"])
