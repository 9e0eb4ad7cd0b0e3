"""The leaderboard's page in Chromium, from a file and with the network off."""

import io
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from replication import cli, load_tables
from tests.helpers import ROOT
from tests.made_up import on_corpora, on_two_tasks

pytestmark = [pytest.mark.extra, pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")]
HOSTILE = "</script><b>mine"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    classified = {"svd": [0.8, 0.8, 0.2, 0.5], "pca": [0.7, 0.7, 0.3, 0.4], "chi2": [0.9, 0.9, 0.1, 0.6]}
    table = on_two_tasks(classified | {HOSTILE: [0.5, 0.6, 0.15, 0.3]}, {"svd": [0.3] * 4, "pca": [0.4] * 4})
    table.loc[table.eval("reducer == 'pca' and dim == 30 and classifier == 'adaboost'"), "macro_f1"] = 0.99
    table.to_csv((folder := tmp_path_factory.mktemp("study")) / "results.csv", index=False)
    assert cli.main(["report", str(folder)]) == 0
    return folder / "report"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield (launched := playwright.chromium.launch(executable_path=shutil.which("chromium")))
        launched.close()


@pytest.fixture
def page(browser, report):
    context, troubles = browser.new_context(offline=True, viewport={"width": 1280, "height": 720}), []
    page = context.new_page()
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request.url))
    page.goto((report / "index.html").as_uri())
    yield page
    context.close()
    assert not troubles


def shows(page, *methods):
    from playwright.sync_api import expect

    expect(page.locator("#explorer td.name button")).to_have_text(list(methods))


def choose(page, **options):
    for name, option in options.items():
        page.select_option(f"select[name={name}]", option)


def test_the_first_screen_has_the_plot_the_ranking_and_advice(page):
    shows(page, "chi-square", "SVD", "PCA", HOSTILE)
    assert "chi-square ranks first" in page.inner_text("#explorer-advice")
    for part in ("menus", "advice", "plot", "table"):
        box = page.locator(f"#explorer-{part}").bounding_box()
        assert box["y"] + box["height"] < 720
    assert page.locator("#explorer-plot polyline").count() == 4
    page.click("button:text-is('SVD')")
    assert "Deerwester" in page.inner_text("#explorer tr.about")


def test_the_menus_choose_what_python_ranks(page, report):
    choose(page, size="30", classifier="AdaBoost")
    expected = load_tables(report)["rankings"].query(
        "size == 30 and classifier == 'AdaBoost' and `corpus set` == 'all'"
    )
    shows(page, *expected["method"])
    assert page.locator("td.score").all_text_contents() == [f"{score:.3f}" for score in expected["score"]]
    choose(page, size="10", kind="unsupervised")
    shows(page, "SVD", "PCA")
    choose(page, kind="all", corpora="Subj")
    shows(page, "PCA", "SVD", HOSTILE, "chi-square")
    choose(page, task="clustering")
    shows(page, "PCA", "SVD")


def test_a_visit_to_a_task_without_classifiers_leaves_the_classifier_as_it_was(page):
    before = page.input_value("select[name=classifier]")
    choose(page, task="clustering")
    shows(page, "PCA", "SVD")
    choose(page, task="classification")
    shows(page, "chi-square", "SVD", "PCA", HOSTILE)
    assert page.input_value("select[name=classifier]") == before != "all"


def test_the_choice_survives_reload_and_back(page):
    choose(page, corpora="Subj")
    page.click("#sort-name")
    by_name = HOSTILE, "chi-square", "PCA", "SVD"
    shows(page, *by_name)
    page.reload()
    shows(page, *by_name)
    page.goto("about:blank")
    page.go_back()
    shows(page, *by_name)
    assert page.input_value("select[name=corpora]") == "Subj"
    page.go_back()
    page.go_back()
    shows(page, "chi-square", "SVD", "PCA", HOSTILE)
    assert page.input_value("select[name=corpora]") == "all"
    page.goto(page.url.partition("#")[0] + "#task=nothing&size=7&sort=constructor")
    shows(page, "chi-square", "SVD", "PCA", HOSTILE)


def test_a_phone_shows_the_scores_and_the_keyboard_sorts_the_best_first(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    box = page.locator("td.difference").first.bounding_box()
    assert box["x"] + box["width"] <= 390
    is_seen = """() => { const box = document.activeElement.getBoundingClientRect();
        const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        return document.activeElement.contains(top) }"""
    for _ in range(20):
        page.keyboard.press("Tab")
        if (focused := page.evaluate("document.activeElement.id")).startswith("sort-"):
            assert page.evaluate(is_seen)
        if focused == "sort-score":
            break
    for order in (("chi-square", "SVD", "PCA", HOSTILE), (HOSTILE, "PCA", "SVD", "chi-square")):
        page.keyboard.press("Enter")
        page.wait_for_selector("th[aria-sort]")
        shows(page, *order)


def downloaded(page, label):
    with page.expect_download() as started:
        page.click(f"#explorer-files a:text-is('{label}')")
    return Path(started.value.path()).read_text()


@pytest.mark.parametrize(
    "choice", [{}, {"corpora": "Subj", "classifier": "random forest"}, {"size": "30", "classifier": "AdaBoost"}]
)
def test_each_download_is_the_view_that_it_came_from(choice, page):
    choose(page, **choice)
    page.click("#sort-name")
    methods, scores = (page.locator(part).all_text_contents() for part in ("td.name button", "td.score"))
    table = pd.read_csv(io.StringIO(downloaded(page, "CSV")), dtype={"size": str})
    assert (table["method"].tolist(), table["macro-F1"].map("{:.3f}".format).tolist()) == (methods, scores)
    latex, svg = downloaded(page, "LaTeX"), ElementTree.fromstring(downloaded(page, "SVG"))
    assert [line.split(" & ")[2] for line in latex.splitlines() if " & " in line][1:] == [f"{{{s}}}" for s in scores]
    drawn = page.eval_on_selector_all("#explorer-plot polyline", "all => all.map(one => one.getAttribute('points'))")
    assert [line.get("points") for line in svg.iterfind(".//{*}polyline")] == drawn
    for name, value in choice.items():
        assert all(f"{name}: {value}" in text for text in (latex, svg.findtext("{*}title")))
        assert table[name].str.startswith(value).all()


def test_several_methods_are_plotted_and_the_baseline_sorts_as_zero(page):
    legend = page.locator("#explorer-plot .legend")
    page.uncheck("input[aria-label='Plot PCA']")
    page.check(f"input[aria-label='Plot {HOSTILE}']")
    assert set(legend.all_text_contents()) == {"chi-square", "SVD", HOSTILE, "others"}
    page.click("#sort-difference")
    shows(page, "chi-square", "SVD", "PCA", HOSTILE)


def test_one_corpus_has_its_own_sizes_and_notes_and_a_rival_that_is_left_out_is_named(page, command, blank_figures):
    table = on_two_tasks({"svd": [0.8] * 4}, {"svd": [0.4] * 4, "pca": [0.3] * 4, "umap": [0.9] * 4})
    table = table.query("task == 'cluster' and (reducer != 'umap' or dim < 30)")
    table.assign(model_bytes=table["dataset"].map({"r8": 2e6}).fillna(1e3)).to_csv("results.csv", index=False)
    failing = table.query("reducer == 'pca' and dataset == 'trec'")["cell"]
    pd.DataFrame({"cell": failing, "converged": 0}).to_csv("diagnostics.csv", index=False)
    assert command("report", ".").status == 0
    page.goto(Path("report/index.html").absolute().as_uri())
    choose(page, size="all")
    assert "UMAP has a better mean than SVD where both ran" in page.inner_text("#explorer-advice")
    for corpus, size, notes in (("R8", "2 MB", 0), ("TREC", "1 kB", 1)):
        choose(page, size="10", corpora=corpus)
        assert page.locator("td.model").all_text_contents() == [size] * 3
        assert page.locator(".tag:text-is('see note')").count() == notes


def test_in_a_sandboxed_frame_as_in_mlflow_the_numbers_follow_the_menus(page, report):
    page.set_content("<iframe sandbox='allow-scripts' width=1200 height=700></iframe>")
    page.eval_on_selector("iframe", "(frame, text) => frame.srcdoc = text", (report / "index.html").read_text())
    frame = page.frame_locator("iframe")
    shows(frame, "chi-square", "SVD", "PCA", HOSTILE)
    frame.locator("select[name=corpora]").select_option("Subj")
    shows(frame, "PCA", "SVD", HOSTILE, "chi-square")
    assert frame.locator("#framed").is_visible()
    assert not frame.locator("#explorer-files a").first.is_visible()


def test_a_phone_keeps_the_names_in_view_and_the_theme_is_the_readers(page):
    ink = "getComputedStyle(document.body).color"
    light = page.evaluate(ink)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(ink) != light
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator("#explorer .hint").is_visible()
    assert page.eval_on_selector("#explorer .scroll", "box => { box.scrollLeft = 999; return box.scrollLeft }") > 0
    assert page.locator("td.name").first.bounding_box()["x"] >= 0


@pytest.mark.usefixtures("blank_figures")
def test_any_study_of_several_corpora_has_it_and_unfolding_keeps_the_choice(page, command):
    on_corpora({"svd": [0.8, 0.8, 0.2], "pca": [0.7, 0.7, 0.3]}).to_csv("results.csv", index=False)
    assert command("report", ".").status == 0
    page.goto(Path("report/index.html").absolute().as_uri())
    shows(page, "SVD", "PCA")
    choose(page, corpora="c2")
    page.click("summary >> nth=-1")
    page.reload()
    shows(page, "PCA", "SVD")


def test_the_benchmarks_page_gives_a_settings_recipe_and_its_real_bytes(page):
    page.goto((ROOT / "reports/benchmark/index.html").as_uri())
    choose(page, task="compression for neighbours", input="embeddings", size="32")
    assert "SVD to 128" in page.locator("#explorer tr", has=page.locator("button:text-is('SVD + PQ')")).inner_text()
    choose(page, size="64")
    row = page.locator("#explorer tr", has=page.locator("button:text-is('sign bits')"))
    assert row.locator("td.bytes").inner_text() == "48"
