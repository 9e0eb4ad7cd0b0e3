"""Which sections a study gets. Each function in the list knows when it applies, and otherwise returns None."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from replication.analysis import names
from replication.analysis.compare.by_task import Leaderboard, leaderboards, study_leaderboards, with_validated_settings
from replication.analysis.compare.rankings import FIRST_TASKS
from replication.analysis.compare.view import View
from replication.report.document import Figure, Section, Table
from replication.report.explorer import explorer
from replication.report.sections import (
    baseline,
    benchmark,
    caveats,
    classes,
    curves,
    document_map,
    fuzzifiers,
    leaderboard,
    origin,
    reducers,
    settings,
    weightings,
)
from replication.report.styles import users_cells
from replication.report.wording import say

MOST_DETAILED = 4  # corpora
_DETAILS = (
    settings.section,
    curves.section,
    baseline.section,
    classes.section,
    weightings.section,
    fuzzifiers.section,
    reducers.tuning,
    document_map.section,
    reducers.prototypes,
    reducers.cost,
    reducers.top_terms,
)


def all_warnings(view: View) -> list[Section]:
    return [caveats.gaps(view), caveats.data(view), caveats.features(view)]


def details(view: View) -> Iterator[Section]:
    """With several tasks, titles and file names start with the task."""
    tasks = view.by_task()
    for task in sorted(tasks, key=partial(_precedence, view)):
        for section in filter(None, (make(tasks[task]) for make in _DETAILS)):
            yield _of_task(section, task) if len(tasks) > 1 else section


def _precedence(view: View, task: str) -> tuple[bool, bool]:
    """As for export, the task that has the user's metric comes first, and then the most general."""
    return bool(view.metric and task not in view.metric.tasks), task not in FIRST_TASKS


def _of_task(section: Section, task: str) -> Section:
    section.task = task
    for block in section.data:
        block.name = f"{task}_{block.name}"
    section.title = f"{names.shown('task', task).capitalize()}: {section.title[0].lower()}{section.title[1:]}"
    return section


def of_study_leaderboards(view: View) -> list[Section]:
    boards = sorted(study_leaderboards(view), key=lambda leaderboard: _precedence(view, leaderboard.task))
    sections = list(map(leaderboard.section, boards))
    if len(view.by_task()) > 1:
        sections = [_of_task(section, one.task) for section, one in zip(sections, boards, strict=True)]
    if sections:
        sections[0].findings[:0] = benchmark.your_methods(view, boards).findings[:1]
        sections[0].explorer = explorer(boards)
    return sections


def of_benchmark(view: View) -> list[Section]:
    """Nothing for a user's study of so few of its corpora that each can have its details, or if nothing is ranked."""
    cells, about = view.tables.cells.values(), view.tables.about
    is_large = all(cell.dataset.benchmark for cell in cells) and len({cell.corpus for cell in cells}) > MOST_DETAILED
    if not (is_large or about.timed_on or about.entries or view.cells["from_benchmark"].any()):
        return []
    whole = view
    view, choices = with_validated_settings(view)
    boards = leaderboards(view)
    if not boards:
        return []
    yours, advice, ours = (
        benchmark.your_methods(view, boards),
        benchmark.what_to_use(boards),
        benchmark.our_methods(boards),
    )
    yours.findings += choices
    advice.findings += ours.findings
    ours.findings = []
    ranked = list(map(leaderboard.section, boards))
    first = next(section for section in (yours, advice, *ranked) if section.findings)
    first.report_title, first.explorer = say("benchmark.title"), explorer(boards)
    first.commands = [] if yours.findings else [say("benchmark.command")]
    _move_figure(ranked[_most_telling(boards)], first)
    # The leaderboards' footnotes cover the shipped methods, so only the user's get warnings.
    users = whole.only(whole.settings["cell"][whole.settings["method"].isin(users_cells(whole)["method"])])
    sections = [caveats.gaps(whole), caveats.features(users), yours, advice, ours, *ranked]
    classified = whole.by_task().get("classify")
    if classified and about.subset and whole.cells["corpus"].nunique() <= MOST_DETAILED:
        sections += details(classified)
    elif len(users.cells) and boards[0].task == "classify" and boards[0].entries.baseline:
        sections += filter(None, [baseline.section(boards[0].entries.view, boards[0].entries.metric)])
    return [*sections, *benchmark.reference(view, boards), replace(origin.section(view, view), commands=[])]


def _most_telling(boards: list[Leaderboard]) -> int:
    """The first board with a method of the user's, or else the one that the first sentence is about."""
    own = [place for place, one in enumerate(boards) if len(users_cells(one.entries.view))]
    usual = [place for place, one in enumerate(boards) if one.name == "compression_neighbours_embeddings"]
    return [*own, *usual, 0][0]


def _move_figure(source: Section, target: Section) -> None:
    for figure in [block for block in source.blocks if isinstance(block, Figure)][:1]:
        source.blocks.remove(figure)
        target.blocks.insert(0, figure)


def without_repeats(sections: list[Section]) -> list[Section]:
    """Figure 3 may show just what the general figure of accuracy does."""
    figures: list[Table | Figure] = []
    for section in sections:
        for figure in [block for block in section.blocks if isinstance(block, Figure) and block.in_page]:
            if any(figure.exported.equals(earlier.exported) for earlier in figures):
                section.blocks.remove(figure)
            figures.append(figure)
    return sections
