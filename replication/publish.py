"""A study's report, and bringing its results.csv, report and MLflow view up to date."""

import hashlib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from replication.analysis import names
from replication.analysis.compare.view import View
from replication.analysis.tables.collect import collect
from replication.analysis.tables.results import Tables
from replication.experiment.cell import fingerprint
from replication.experiment.store.study import Study
from replication.io import storage
from replication.io.spreadsheet import to_csv
from replication.io.text import visible
from replication.papers.replications import Replications, main_results
from replication.report import contents
from replication.report.document import Page, Section
from replication.report.folder import Manifest, rendered, report_files, write_files
from replication.report.plots import PlotOptions
from replication.report.sections import document_map, origin
from replication.tracking.tracker import Overview, Tracker

_REPORTING_CODE = (
    "publish.py",
    "analysis/**/*.py",
    "report/**/*.py",
    "report/*.yaml",
    "report/templates/*",
    "papers/**/*.py",
)
_PAGES = ("README.md", "index.html")
_PURPOSES = {"few_labels": "learning from few labels", "neighbours": "finding neighbours"}
_COUNTED = {"reducer": "reducers", "tokens": "tokenisers", "weighting": "weightings", "model": "classifiers"}


@dataclass(frozen=True)
class Options:
    metric: str | None = None
    margin: float = 0.01
    formats: tuple[str, ...] = ("png", "pdf")
    width: float = 7.0
    baseline: str | None = None
    names: dict[str, str] | None = None  # what to call some methods, by the names of their files
    plot: PlotOptions = field(default_factory=PlotOptions)


@dataclass
class Published:
    tables: Tables | None = None  # None while the study has no record
    findings: list[str] = field(default_factory=list)
    sent: int = 0  # cells that MLflow lacked
    tracking_error: str | None = None
    is_report_current: bool = True


def sections(view: View) -> list[Section]:
    """Where a study answers one question over many corpora, the details of each would bury the answer."""
    if of_benchmark := contents.of_benchmark(view):
        return of_benchmark
    papers = Replications(view)
    found = [*contents.all_warnings(view), *papers.overviews]
    if view.metric or view.baseline or not papers.overviews_cover_all:
        general = [*contents.of_study_leaderboards(papers.main), *contents.details(papers.main)]
        found += papers.around(general)
    return contents.without_repeats([*found, origin.section(view, papers.main)])


def page(view: View) -> Page:
    """Unless a section names the report, its title says what was compared."""
    cells = view.cells
    corpora = names.enumerated(cells["corpus"].unique().tolist(), 4)
    if view.is_about_size:
        tasks = names.enumerated(_PURPOSES.get(task, names.shown("task", task)) for task in cells["task"].unique())
        return Page.of(sections(view), f"How small can the vectors of {corpora} be, for {tasks}?")
    counts = {noun: cells[key].nunique() for key, noun in _COUNTED.items()}
    compared = names.enumerated([f"{count} {noun}" for noun, count in counts.items() if count > 1])
    return Page.of(sections(view), f"{compared or view.cells['method'].iloc[0]} on {corpora}")


def write_report(tables: Tables, folder: Path, options: Options, study: Path | None = None) -> Manifest:
    """`study` is the folder that the report's commands name."""
    files = tables.files()
    version = _version(files)
    report_files(folder).check(_PAGES)  # before the slow drawing
    view = View.of(tables, options.metric, options.margin, options.baseline, options.names)
    written = page(replace(view, folder=_as_typed(study)))
    if any(block.name.endswith("map") for block in written.data):  # so that the folder alone can draw it again
        files["map.csv"] = to_csv(document_map.best_maps(main_results(view))).encode()
    metric = options.metric or (written.figure.metric if written.figure else "")
    files |= rendered(written, options.formats, options.width, {metric: options.plot} if metric else {})
    style = {"metric": options.metric, "formats": options.formats, "width": options.width, "plot": asdict(options.plot)}
    manifest = Manifest(version, sorted(files), list(map(visible, written.opening.findings + written.warnings)), style)
    write_files(folder, files, manifest)
    return manifest


def _as_typed(study: Path | None) -> str:
    """Reports are shared, so they name no folder outside the working one, and then print no command that needs it."""
    if study is None or not study.resolve().is_relative_to(Path.cwd()):
        return ""
    return study.resolve().relative_to(Path.cwd()).as_posix()


def check_is_free(study: Study) -> None:
    """Before a sweep starts, refuse a folder in which its end would replace the user's files."""
    study.check_is_free()
    report_files(study.folder / "report").check(_PAGES)


def publish(study: Study, tracker: Tracker, baseline: str | None = None, only_views: bool = False) -> Published:
    """With `only_views`, a report that exists stays as it is, even if it is out of date."""
    # Read under the lock, so that of two sweeps the later writer has seen the records of both.
    with storage.lock(study.cache, "report"):
        stored = study.contents()
        if not stored.records:
            return Published()
        tables, folder = collect(study, stored), study.folder / "report"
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
            current = [record for record in stored.records if record.cell.id not in stored.outdated]
            outcome.sent = tracker.finish(current, overview)
        except Exception as error:  # whatever is wrong with the tracker, the results are safe
            outcome.tracking_error = tracker.advice(error)
    return outcome


def _updated_report(tables: Tables, folder: Path, baseline: str | None) -> Manifest:
    """It keeps the metric and the style of figures that it was last written with."""
    old = Manifest.read(folder) or Manifest()
    if old.version == _version(tables.files()) and old.is_whole(folder) and baseline is None:
        return old
    plot = PlotOptions(**old.style.get("plot", {}) | {"range": None})  # new scores may lie outside the range
    style: dict = old.style | {"plot": plot}
    options = replace(Options(baseline=baseline), **style)
    current = tables.results[~tables.results["cell"].isin(tables.about.outdated)]
    if options.metric not in current.dropna(axis=1, how="all"):
        options = replace(options, metric=None, plot=PlotOptions())
    return write_report(tables, folder, options, folder.parent)


def _version(files: dict[str, bytes]) -> str:
    return fingerprint([hashlib.sha256(data).hexdigest() for data in (*files.values(), _reporting_code())])


def _reporting_code() -> bytes:
    package = Path(__file__).parent
    return b"".join(path.read_bytes() for pattern in _REPORTING_CODE for path in sorted(package.glob(pattern)))
