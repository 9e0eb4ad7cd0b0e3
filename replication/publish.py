"""Which sections a study gets, and bringing its results.csv, report and MLflow view up to date."""

import hashlib
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

from replication.analysis import names
from replication.analysis.compare.rankings import rankings
from replication.analysis.compare.view import View
from replication.analysis.scoring.metrics import METRICS
from replication.analysis.tables.collect import collect
from replication.analysis.tables.results import Tables
from replication.experiment.cell import fingerprint
from replication.experiment.store.study import Study
from replication.io import storage
from replication.io.spreadsheet import to_csv
from replication.io.text import visible
from replication.papers import lsa_notes, published
from replication.papers.karami import draws, example, figure3, readings, topics, variants, verdict
from replication.papers.karami.evidence import paper_rows
from replication.report.document import Page, Section
from replication.report.folder import Manifest, check_is_free, rendered, write_files
from replication.report.sections import (
    advice,
    baseline,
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
    tuning,
    weightings,
)
from replication.report.sections.document_map import best_maps
from replication.tracking.tracker import Overview, Tracker

_REPORTING_CODE = ("publish.py", "analysis/**/*.py", "report/**/*.py", "report/templates/*", "papers/**/*.py")
_MOST_DETAILED = 4
_COUNTED = {"reducer": "reducers", "tokens": "kinds of tokens", "weighting": "weightings", "model": "classifiers"}


@dataclass(frozen=True)
class Options:
    metric: str | None = None
    margin: float = 0.01
    formats: tuple[str, ...] = ("png", "pdf")
    width: float = 7.0
    baseline: str | None = None


@dataclass
class Published:
    tables: Tables | None = None  # None while the study has no record
    findings: list[str] = field(default_factory=list)
    sent: int = 0  # cells that MLflow lacked
    tracking_error: str | None = None


def sections(view: View) -> list[Section]:
    """Where a study answers one question over many corpora, the details of each would bury the answer."""
    answers = [section for section in (published.section(view), draws.section(view), topics.section(view)) if section]
    if answers and not (view.metric or view.baseline) and (_is_draws_or_topics(view) or _is_all_published(view)):
        details = []
    else:
        details = _of_benchmark(view) or _details(view)
    return [*warnings_about(view), *answers, *details, *filter(None, [features.section(view)]), origin.section(view)]


def warnings_about(view: View) -> list[Section]:
    return [origin.gaps(view), repeats.section(view), features.warnings(view)]


def page(view: View) -> Page:
    """Unless a section names the report, its title says what was compared."""
    counts = {noun: view.cells[key].nunique() for key, noun in _COUNTED.items()}
    compared = names.enumerated([f"{count} {noun}" for noun, count in counts.items() if count > 1])
    corpora = names.enumerated(view.cells["corpus"].unique().tolist(), 4)
    return Page.of(sections(view), f"{compared or view.cells['method'].iloc[0]} on {corpora}")


def _is_draws_or_topics(view: View) -> bool:
    commands = [set(command.split()) for command in view.tables.about.commands]
    is_theirs = bool(commands) and all(words & {"experiment=draws", "experiment=topics"} for words in commands)
    return is_theirs and len(paper_rows(view.rows)) == len(view.rows)


def _is_all_published(view: View) -> bool:
    return all(cell.published for cell in view.tables.cells.values()) and bool(view.tables.cells)


def _of_benchmark(view: View) -> list[Section]:
    """Nothing for another study, or for so few of the benchmark's corpora that each can have its details."""
    cells = view.tables.cells.values()
    if not all(cell.dataset.benchmark for cell in cells) or len({cell.corpus for cell in cells}) <= _MOST_DETAILED:
        return []
    board, leads = leaderboard.section(view), baseline.section(view, view.metric or METRICS["macro_f1"])
    if board and leads:
        return [board, replace(leads, blocks=leads.blocks[-1:], findings=[])]
    return [board] if board else []


def _details(view: View) -> list[Section]:
    metric = view.metric or METRICS["f1"]
    ranked = list(rankings(view, metric))
    all_readings, claims = readings.section(view), verdict.section(view)
    if all_readings and claims:  # the readings' findings include the default's
        claims.findings = []
    board, lsa = leaderboard.section(view), lsa_notes.section(view)
    found = [
        all_readings,
        lsa,
        claims,
        board if board and board.findings else None,
        advice.section(view),
        figure3.with_figure3(view, curves.section(view)),
        ranking.section(ranked, metric, view.margin),
        baseline.section(view, metric),
        board if board and not board.findings else None,
        classes.section(view, ranked),
        weightings.section(view),
        fuzzifiers.section(view),
        variants.section(view),
        tuning.section(view),
        confusion.section(view),
        None if claims or lsa else document_map.section(view),
        reducers.prototypes(view),
        reducers.cost(view),
        reducers.top_terms(view),
        example.section() if claims else None,
    ]
    return [section for section in found if section]


def write_report(tables: Tables, folder: Path, options: Options, reuse: bool = False) -> Manifest:
    """With `reuse`, a report that is up to date is kept."""
    files = tables.files()
    digests = [hashlib.sha256(data).hexdigest() for data in (*files.values(), _reporting_code())]
    version = fingerprint(astuple(options), digests)
    if reuse and (old := Manifest.read(folder)) and old.version == version and old.is_whole(folder):
        return old
    check_is_free(folder)
    view = View.of(tables, options.metric, options.margin, options.baseline)
    written = page(view)
    if any(section.title == document_map.TITLE for section in written.sections):
        files["map.csv"] = to_csv(best_maps(view)).encode()  # so that the folder alone can draw it again
    files |= rendered(written, options.formats, options.width)
    manifest = Manifest(version, sorted(files), list(map(visible, written.opening)))
    write_files(folder, files, manifest)
    return manifest


def publish(study: Study, tracker: Tracker, baseline: str | None = None) -> Published:
    # Read under the lock, so that of two sweeps the later writer has seen the records of both.
    with storage.lock(study.cache, "report"):
        contents = study.contents()
        if not contents.records:
            return Published()
        tables = collect(study, contents)
        storage.write_text(study.folder / "results.csv", to_csv(tables.results))
        manifest = write_report(tables, study.folder / "report", Options(baseline=baseline), reuse=True)
        outcome = Published(tables, manifest.findings)
        try:
            overview = Overview(study.folder / "report", manifest.version, manifest.findings)
            current = [record for record in contents.records if record.cell.id not in contents.outdated]
            outcome.sent = tracker.finish(current, overview)
        except Exception as error:  # whatever is wrong with the tracker, the results are safe
            outcome.tracking_error = tracker.advice(error)
    return outcome


def _reporting_code() -> bytes:
    package = Path(__file__).parent
    return b"".join(path.read_bytes() for pattern in _REPORTING_CODE for path in sorted(package.glob(pattern)))
