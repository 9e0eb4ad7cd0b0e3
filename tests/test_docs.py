"""The manual's examples run, in the order of its pages, and its links lead somewhere."""

import re
import shlex
import subprocess

import pytest
from sklearn.decomposition import TruncatedSVD

from replication.tracking.tracker import Tracker
from tests.helpers import ROOT, documents, write_csv

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(<!-- not run: .+ -->\n)?```(sh|python)\n((?s:.*?))```")
# The second page of each pair goes on from the first one's study.
JOURNEYS = {
    "shrink": ["shrink"],
    "own corpus": ["your-corpus", "deploy", "README"],
    "demo": ["sweeps", "reports", "studies", "python"],
    "methods": ["your-method", "methods", "fuzzifier"],
    "tasks": ["tasks", "bytes"],
}


def examples(page):
    return [(language, code) for skipped, language, code in BLOCK.findall(page.read_text()) if not skipped]


def test_every_page_with_examples_is_followed():
    followed = {name for names in JOURNEYS.values() for name in names}
    assert {page.stem for page in PAGES if examples(page)} <= followed


@pytest.mark.slow
@pytest.mark.parametrize("journey", JOURNEYS)
def test_the_examples_run(journey, command, blank_figures, monkeypatch):
    for step in ("open", "send", "finish"):  # MLflow's view takes half the time, and has its own tests
        monkeypatch.setattr(Tracker, step, lambda self, *arguments: 0)
    rows = documents(80)
    for name, own in (("reviews", rows), ("train", rows[:60]), ("test", rows[60:]), ("new", rows[:5])):
        write_csv(f"{name}.csv", [(i, *row) for i, row in enumerate(own)], ("id", "text", "label"))
    texts, labels = zip(*rows, strict=True)
    if journey == "demo":  # as much of it as the pages ask for
        assert command("run", "experiment=demo", "dim=10,50,100", "classifier=adaboost").status == 0
    for name in JOURNEYS[journey]:
        for language, code in examples(next(page for page in PAGES if page.stem == name)):
            if language == "python":
                exec(code, {"texts": texts, "labels": labels, "MyReducer": TruncatedSVD})
                continue
            for step in re.split(r"^(fuzzylash .*)$", code, flags=re.MULTILINE):
                if step.startswith("fuzzylash "):
                    fewer = ["dim=10", "seed=0"] if "experiment=compare" in step else []  # to be quick
                    result = command(*shlex.split(step, comments=True)[1:], *fewer)
                    assert result.status == 0, f"{step}\n{result.text}"
                else:
                    subprocess.run(["sh", "-ec", step], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor


def test_the_readme_shows_the_top_of_the_leaderboard():
    def rows(page, heading):
        lines = re.search(rf"^\| method \| kind \| {heading}.*\n.*\n((?:\|.*\n)+)", page.read_text(), re.MULTILINE)[1]
        return [[part.strip() for part in line.split("|")[1:-1]] for line in lines.splitlines()]

    shown, board = rows(ROOT / "README.md", "mean rank"), rows(ROOT / "reports/benchmark/README.md", "corpora")
    spelt = "{0}|{1}|{3} ({4} to {5})|{7} ({8} to {9})|{10}, {11}, {12}"
    assert shown == [spelt.format(*row).strip(", ").split("|") for row in board[: len(shown)]]
