"""Which sections a study gets, and bringing its results.csv, report and MLflow view up to date."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from replication.analysis import names
from replication.analysis.compare.frontier import is_about_size
from replication.analysis.compare.rankings import rankings
from replication.analysis.compare.view import View
from replication.analysis.tables.collect import collect
from replication.analysis.tables.results import Tables
from replication.experiment.cell import CLASSIFY, fingerprint
from replication.experiment.store.study import Study
from replication.io import storage
from replication.io.spreadsheet import to_csv
from replication.io.text import visible
from replication.papers.replications import Replications, main_results
from replication.report.document import Figure, Page, Section, Table
from replication.report.folder import Manifest, rendered, report_files, write_files
from replication.report.sections import (
    advice,
    baseline,
    boards,
    classes,
    confusion,
    curves,
    document_map,
    features,
    fuzzifiers,
    leaderboard,
    origin,
    ranking,
    reducers,
    repeats,
    score_by_size,
    shrinking,
    tuning,
    weightings,
)
from replication.report.styles import users_methods
from replication.tracking.tracker import Overview, Tracker

_REPORTING_CODE = (
    "publish.py",
    "analysis/**/*.py",
    "report/**/*.py",
    "report/**/*.yaml",
    "report/templates/*",
    "papers/**/*.py",
)
_PAGES = ("README.md", "index.html")
_IN_THE_BENCHMARKS_SECTIONS = ("leading board", "board", "baseline")
_PURPOSES = {"classify": "classification", "cluster": "clustering", "few_labels": "learning from few labels"}
_PURPOSES["neighbours"] = "finding neighbours"
_COUNTED = {"reducer": "reducers", "tokens": "tokenisers", "weighting": "weightings", "model": "classifiers"}


@dataclass(frozen=True)
class Options:
    metric: str | None = None
    margin: float = 0.01
    formats: tuple[str, ...] = ("png", "pdf")
    width: float = 7.0
    baseline: str | None = None
    names: dict[str, str] | None = None  # what to call some methods, by the names of their files


@dataclass
class Published:
    tables: Tables | None = None  # None while the study has no record
    findings: list[str] = field(default_factory=list)
    sent: int = 0  # cells that MLflow lacked
    tracking_error: str | None = None
    is_report_current: bool = True


def sections(view: View) -> list[Section]:
    """Where a study answers one question over many corpora, the details of each would bury the answer."""
    if boards.is_benchmark(view) and (ranked := boards.sections(view)):
        return _of_benchmark(view, ranked)
    papers = Replications(view)
    details: list[Section | None] = []
    if view.metric or view.baseline or not papers.overviews_cover_all:
        for task, own in (tasks := papers.main.by_task()).items():
            general = papers.around(_details(own)) if task == CLASSIFY.name else list(_details(own).values())
            details += _for_one_of_several(general, task) if len(tasks) > 1 else general
    closing = [features.section(papers.main), origin.section(view, papers.main)]
    return [section for section in (*warnings_about(view), *papers.overviews, *details, *closing) if section]


def _of_benchmark(view: View, ranked: list[Section]) -> list[Section]:
    """The leaderboards' footnotes cover the shipped methods, so only the user's get warnings."""
    own = view.only(view.settings["cell"][view.settings["method"].isin(users_methods(view))])
    more = [features.section(own)]
    classified = view.by_task().get(CLASSIFY.name)
    if classified and view.tables.about.subset and view.cells["corpus"].nunique() <= boards.MOST_DETAILED:
        details = _details(classified).items()
        more += [_without_findings(one) for name, one in details if one and name not in _IN_THE_BENCHMARKS_SECTIONS]
    return [origin.gaps(view), features.warnings(own), *ranked[:-1], *filter(None, more), ranked[-1]]


def _for_one_of_several(parts: list[Section | None], task: str) -> Iterator[Section]:
    """Only a task's first findings may open the report. Classification's files keep the names that they have alone."""
    prefix, has_opened = "" if task == CLASSIFY.name else f"{task}_", False
    for part in filter(None, parts):
        blocks = [replace(b, name=prefix + b.name) if isinstance(b, Table | Figure) else b for b in part.blocks]
        title = f"{names.shown('task', task).capitalize()}: {part.title[0].lower()}{part.title[1:]}"
        room = 0 if has_opened else len(part.findings) if part.title == shrinking.TITLE else 1
        yield replace(part, title=title, blocks=[*part.findings[room:], *blocks], findings=part.findings[:room])
        has_opened |= bool(part.findings)


def warnings_about(view: View) -> list[Section]:
    return [origin.gaps(view), repeats.section(view), features.warnings(view)]


def page(view: View) -> Page:
    """Unless a section names the report, its title says what was compared."""
    cells = view.cells
    corpora = names.enumerated(cells["corpus"].unique().tolist(), 4)
    if is_about_size(view):
        tasks = names.enumerated(_PURPOSES.get(task, task) for task in cells["task"].unique())
        return Page.of(sections(view), f"How small can the vectors of {corpora} be, for {tasks}?")
    counts = {noun: cells[key].nunique() for key, noun in _COUNTED.items()}
    compared = names.enumerated([f"{count} {noun}" for noun, count in counts.items() if count > 1])
    return Page.of(sections(view), f"{compared or view.cells['method'].iloc[0]} on {corpora}")


def _details(view: View) -> dict[str, Section | None]:
    # The leaderboard averages over dims that all methods share, and under a budget each quantiser has its own.
    metric, board = view.main_metric, None if view.cells["is_quantised"].any() else leaderboard.section(view)
    ranked = list(rankings(view, metric))
    by_size, is_classification = is_about_size(view), view.cells["task"].iloc[0] == CLASSIFY.name
    is_quantised = view.cells["is_quantised"].any()

    def of_classes(section: Callable[..., Section | None], *more: Any) -> Section | None:
        return section(view, *more) if is_classification else None

    for_size = shrinking.section(view) if by_size else None
    found = {
        "leading board": board if board and board.findings else None,
        "what to use": for_size,
        "size": score_by_size.section(view) if by_size else None,
        "advice": None if by_size else advice.section(view),
        "curves": None if is_quantised or (by_size and view.cells["dim"].nunique() < 3) else curves.section(view),
        "ranking": ranking.section(ranked, metric, view.margin),
        "baseline": baseline.section(view, metric),
        "board": board if board and not board.findings else None,
        "classes": of_classes(classes.section, ranked),
        "weightings": of_classes(weightings.section),
        "fuzzifiers": of_classes(fuzzifiers.section),
        "tuning": tuning.section(view),
        "confusion": of_classes(confusion.section),
        "map": document_map.section(view),
        "prototypes": reducers.prototypes(view),
        "cost": None if is_quantised else reducers.cost(view),
        "terms": None if is_quantised else reducers.top_terms(view),
    }
    # That advice says all that belongs at the top.
    return found | {
        name: _without_findings(own) for name, own in found.items() if for_size and own and own is not for_size
    }


def _without_findings(section: Section) -> Section:
    """They open the section itself, and not the report."""
    return replace(section, blocks=[*section.findings, *section.blocks], findings=[])


def write_report(tables: Tables, folder: Path, options: Options) -> Manifest:
    files = tables.files()
    version = _version(files)
    report_files(folder).check(_PAGES)  # before the slow drawing
    view = View.of(tables, options.metric, options.margin, options.baseline, options.names)
    written = page(view)
    if any(section.title.lower().endswith(document_map.TITLE.lower()) for section in written.sections):
        # So that the folder alone can draw the map again.
        files["map.csv"] = to_csv(document_map.best_maps(main_results(view))).encode()
    files |= rendered(written, options.formats, options.width)
    style = {"metric": options.metric, "formats": options.formats, "width": options.width}
    manifest = Manifest(version, sorted(files), list(map(visible, written.opening)), style)
    write_files(folder, files, manifest)
    return manifest


def check_is_free(study: Study) -> None:
    """Before a sweep starts, refuse a folder in which its end would replace the user's files."""
    study.check_is_free()
    report_files(study.folder / "report").check(_PAGES)


def publish(study: Study, tracker: Tracker, baseline: str | None = None, only_views: bool = False) -> Published:
    """With `only_views`, a report that exists stays as it is, even if it is out of date."""
    # Read under the lock, so that of two sweeps the later writer has seen the records of both.
    with storage.lock(study.cache, "report"):
        contents = study.contents()
        if not contents.records:
            return Published()
        tables, folder = collect(study, contents), study.folder / "report"
        if not only_views:
            study.files.write({"results.csv": to_csv(tables.results).encode()})
        if only_views and any(folder.glob("*")):
            manifest = Manifest.read(folder) or Manifest()
            outcome = Published(
                tables, manifest.findings, is_report_current=manifest.version == _version(tables.files())
            )
        else:
            outcome = Published(tables, _updated_report(tables, folder, baseline).findings)
        try:
            overview = Overview(folder, outcome.findings)
            current = [record for record in contents.records if record.cell.id not in contents.outdated]
            outcome.sent = tracker.finish(current, overview)
        except Exception as error:  # whatever is wrong with the tracker, the results are safe
            outcome.tracking_error = tracker.advice(error)
    return outcome


def _updated_report(tables: Tables, folder: Path, baseline: str | None) -> Manifest:
    """It keeps the metric, formats and width that it was last written with."""
    old = Manifest.read(folder) or Manifest()
    if old.version == _version(tables.files()) and old.is_whole(folder) and baseline is None:
        return old
    options = replace(Options(baseline=baseline), **old.style)
    current = tables.results[~tables.results["cell"].isin(tables.about.outdated)]
    if options.metric not in current.dropna(axis=1, how="all"):
        options = replace(options, metric=None)
    return write_report(tables, folder, options)


def _version(files: dict[str, bytes]) -> str:
    return fingerprint([hashlib.sha256(data).hexdigest() for data in (*files.values(), _reporting_code())])


def _reporting_code() -> bytes:
    package = Path(__file__).parent
    return b"".join(path.read_bytes() for pattern in _REPORTING_CODE for path in sorted(package.glob(pattern)))
