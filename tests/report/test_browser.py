"""The leaderboard's page in Chromium, from a file and with the network off."""

import shutil
from pathlib import Path

import pytest

from replication import load_tables
from tests.made_up import on_corpora

HOSTILE = "</script><b>mine"


@pytest.mark.extra
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
@pytest.mark.usefixtures("blank_figures")
def test_it_filters_and_sorts(command):
    from playwright.sync_api import sync_playwright

    table = on_corpora(
        {"svd": [0.8, 0.8, 0.2], "pca": [0.7, 0.7, 0.3], "chi2": [0.9, 0.9, 0.1], HOSTILE: [0.5, 0.6, 0.15]}
    )
    table["dataset"] = table["dataset"].replace({"c0": "r8", "c1": "trec", "c2": "mr"})
    table.loc[table.eval("reducer == 'pca' and dim == 30 and classifier == 'adaboost'"), "f1"] = 0.6
    table.to_csv("results.csv", index=False)
    assert command("report", ".").status == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, troubles = browser.new_context(offline=True).new_page(), []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request.url))
        page.goto(Path("report/index.html").absolute().as_uri())

        def column(number):
            return page.locator(f"#explorer td:nth-child({number})").all_text_contents()

        def choose(**options):
            for name, option in options.items():
                page.select_option(f"select[name='{name.replace('_', ' ')}']", option)

        assert column(1) == load_tables(".")["leaderboard"]["method"].tolist() == ["chi-square", "SVD", "PCA", HOSTILE]
        choose(dim="30", classifier="AdaBoost")
        expected = load_tables(".", dim=30, classifier="adaboost")["leaderboard"]
        assert column(1)[0] == "PCA"
        assert column(3) == [f"{rank:.1f}" for rank in expected["mean rank"]]
        choose(dim="all", classifier="all", kind_of_method="unsupervised")
        assert column(1) == ["SVD", "PCA"]
        choose(kind_of_method="all", kind_of_corpus="sentiment")
        assert page.locator("#explorer th").all_text_contents()[7:] == ["MR"]
        assert column(1) == ["PCA", "SVD", HOSTILE, "chi-square"]
        page.click("#explorer th:has-text('MR') button")
        assert column(1) == ["chi-square", HOSTILE, "SVD", "PCA"]
        page.click("#explorer th:has-text('MR') button")
        assert column(8) == sorted(column(8), reverse=True)
        browser.close()
    assert not troubles
