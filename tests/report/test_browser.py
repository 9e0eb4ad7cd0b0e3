"""The leaderboard's page in Chromium, from a file and with the network off."""

import shutil
from pathlib import Path

import pytest

from replication import cli, load_tables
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


def test_the_page_alone_gives_its_files(page, report):
    for link in page.locator("#explorer-files a").all():
        with page.expect_download() as started:
            link.click()
        name, content = started.value.suggested_filename, Path(started.value.path()).read_bytes()
        assert content in [path.read_bytes() for path in report.glob(f"*/{name}")]
    assert page.locator("#explorer-files a").all_text_contents() == ["PDF", "CSV", "CSV", "LaTeX"]


@pytest.mark.usefixtures("blank_figures")
def test_any_study_of_several_corpora_has_it_and_a_jump_keeps_the_choice(page, command):
    on_corpora({"svd": [0.8, 0.8, 0.2], "pca": [0.7, 0.7, 0.3]}).to_csv("results.csv", index=False)
    assert command("report", ".").status == 0
    page.goto(Path("report/index.html").absolute().as_uri())
    shows(page, "SVD", "PCA")
    choose(page, corpora="c2")
    page.click("nav a >> nth=-1")
    page.reload()
    shows(page, "PCA", "SVD")
