"""MLflow as a view of a study's records: one parent run, and one child run per cell."""

import hashlib
import json
import math
import re
import shlex
import shutil
import textwrap
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from pathlib import Path
from statistics import fmean
from typing import Any

import yaml

from replication.analysis.scoring.classification import COUNTS
from replication.analysis.scoring.scorers import fold_metrics, is_scored
from replication.analysis.tables.results import SIZES
from replication.errors import first_line
from replication.experiment.cell import fingerprint
from replication.experiment.store.record import Record
from replication.experiment.store.study import Study
from replication.io import storage
from replication.io.paths import without_folders
from replication.io.secrets import redacted
from replication.tasks.task import Outputs
from replication.tracking.connection import Destination, connect, http_status, pages, study_filter
from replication.tracking.database import STUDY_TAG

CELL_TAG, REPORT_TAG, PARENT_TAG = "fuzzylash.cell", "fuzzylash.report", "mlflow.parentRunId"
_LONGEST_VALUE = 6000


@dataclass
class Overview:
    """What the parent run shows."""

    report: Path
    findings: list[str]

    @cached_property
    def version(self) -> str:
        """It changes with any file of the report."""
        paths = sorted(path for path in self.report.rglob("*") if path.is_file())
        return fingerprint([(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in paths])


@dataclass
class _Run:
    run_id: str
    status: str
    parent: str | None

    @classmethod
    def of(cls, run: Any) -> "_Run":
        return cls(run.info.run_id, run.info.status, run.data.tags.get(PARENT_TAG))


class Tracker:
    """Sends each record to MLflow once. Only a finished run counts as sent, so an interrupted one is completed."""

    def __init__(self, study: Study, destination: Destination) -> None:
        self.study, self.destination = study, destination
        self.experiment = ""  # its ID, once connected
        self._client: Any = None
        self._runs: dict[str | None, _Run] = {}  # by cell; the parent is under None
        self._name = uuid.uuid4().hex

    @property
    def parent_run(self) -> str:
        """Its ID, once connected."""
        return self._runs[None].run_id

    def open(self) -> None:
        """Connect before the first record arrives."""
        if self._client is None:
            with self._exclusive():
                pass

    def send(self, records: Iterable[Record]) -> int:
        """Returns how many records MLflow did not have yet."""
        sent = 0
        for record in records:
            if self._client is None or not self._is_sent(record.cell.id):
                with self._exclusive():
                    sent += self._send(record)
        return sent

    def finish(self, records: list[Record], overview: Overview) -> int:
        """Send all records, delete the runs of outdated ones, and attach the report. Returns how many were sent."""
        sent = self.send(records)
        with self._exclusive():
            for cell_id in self.study.record_ids() - {record.cell.id for record in records}:
                if cell_id in self._runs and self.study.read(cell_id):
                    self._client.delete_run(self._runs.pop(cell_id).run_id)
            self._describe_study(overview)
        return sent

    def advice(self, error: Exception) -> str:
        """What went wrong, and the command that sends the results later."""
        uri, name = self.destination.uri, self.destination.experiment
        reason = redacted(first_line(error), uri)[:400]
        command = f"fuzzylash sync {shlex.quote(str(self.study.folder))}"
        if uri is None:
            remedy = f"once that is mended, send them with: {command}"
        elif http_status(error) == HTTPStatus.FORBIDDEN:
            remedy = (
                "the experiment may belong to another user, so name your own (in a sweep, with tracking_experiment=): "
                f"{command} --tracking-uri URI --tracking-experiment NAME"
            )
        else:
            flag = f" --tracking-experiment {shlex.quote(name)}" if name else ""
            remedy = f"send them later with: {command} --tracking-uri URI{flag}"
        return f"MLflow could not be updated ({reason}). The results are saved; {remedy}"

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        with storage.lock(self.study.cache, "mlflow"):
            last_writer = self.study.cache / "mlflow-writer.json"
            wrote_last = storage.read_json(last_writer) == self._name
            if not wrote_last:
                storage.write_text(last_writer, f'"{self._name}"')
            if self._client is None:
                self._identity = self.study.identity()
                client, self.experiment = connect(self.study.folder, self.destination, self._identity)
                self._read_runs(client)
                self._client = client
            elif not wrote_last:  # another sweep has changed the runs since we read them
                self._read_runs(self._client)
            try:
                yield
            except BaseException:
                self._client = None  # the server may have carried out the failed request, so read the runs again
                raise

    def _read_runs(self, client: Any) -> None:
        """Read the study's runs, and repair the parent run if it is missing, unfinished or deleted."""
        found = pages(client.search_runs, [self.experiment], study_filter(self._identity))
        self._runs = {run.data.tags.get(CELL_TAG): _Run.of(run) for page in found for run in page}
        if None not in self._runs:
            tags, name = {STUDY_TAG: self._identity}, self.study.folder.resolve().name
            self._runs[None] = _Run.of(client.create_run(self.experiment, tags=tags, run_name=name))
        parent = self._runs[None]
        if parent.status != "FINISHED":
            client.set_terminated(parent.run_id)
        for run in self._runs.values():
            if run is not parent and run.parent != parent.run_id:
                client.set_tag(run.run_id, PARENT_TAG, parent.run_id)

    def _local_artifacts(self, key: str | None) -> Path | None:
        """A run's folder, unless it is on a server. We fill it ourselves: MLflow caches the path of a moved study."""
        folder = self.study.folder / "mlartifacts" / self._runs[key].run_id / "artifacts"
        return None if self.destination.uri else folder

    def _lost_artifacts(self, key: str | None) -> bool:
        folder = self._local_artifacts(key)
        return folder is not None and not folder.is_dir()

    def _is_sent(self, cell_id: str) -> bool:
        return cell_id in self._runs and self._runs[cell_id].status == "FINISHED" and not self._lost_artifacts(cell_id)

    def _send(self, record: Record) -> bool:
        from mlflow.entities import Metric, Param

        cell, client = record.cell, self._client
        if self._is_sent(cell.id):
            return False
        started, ended = _span(record)
        if cell.id not in self._runs:
            tags = {STUDY_TAG: self._identity, PARENT_TAG: self._runs[None].run_id, **_tags(record)}
            self._runs[cell.id] = _Run.of(client.create_run(self.experiment, started, tags, cell.title[:250]))
        run_id = self._runs[cell.id].run_id
        config = yaml.safe_dump(cell.without_folders().settings, sort_keys=False, allow_unicode=True)
        if folder := self._local_artifacts(cell.id):
            storage.write_text(folder / "config.yaml", config)
        else:
            client.log_text(run_id, config, "config.yaml")
        measured = _metrics(record, self.study.outputs(cell.id))
        metrics = [Metric(key, value, ended, step) for key, value, step in measured]
        params = [Param(key, value) for key, value in _parameters(record).items()]
        client.log_batch(run_id, metrics, params, synchronous=True)
        client.set_terminated(run_id, end_time=ended)
        self._runs[cell.id].status = "FINISHED"
        return True

    def _describe_study(self, overview: Overview) -> None:
        run_id = self._runs[None].run_id
        if self._client.get_run(run_id).data.tags.get(REPORT_TAG) != overview.version or self._lost_artifacts(None):
            if folder := self._local_artifacts(None):
                shutil.copytree(overview.report, folder, dirs_exist_ok=True)
            else:
                self._client.log_artifacts(run_id, str(overview.report))
            self._client.set_tag(run_id, "mlflow.note.content", _description(overview.findings))
            self._client.set_tag(run_id, REPORT_TAG, overview.version)


def _parameters(record: Record) -> dict[str, str]:
    values = record.cell.without_folders().parameters() | record.cell.names
    return {_key(key): str(value)[:_LONGEST_VALUE] for key, value in values.items()}


def _span(record: Record) -> tuple[int, int]:
    """When the cell started and ended, in milliseconds. A shared reduction counts for the cell that fitted it."""
    seconds = record.seconds or record.totals.fit_seconds + record.totals.predict_seconds
    return int(1000 * (record.provenance.created - seconds)), int(1000 * record.provenance.created)


def _description(findings: list[str]) -> str:
    """The findings as a code block, so that users' names are not read as Markdown."""
    lines = [
        line for text in findings for line in textwrap.wrap(text, 110, initial_indent="- ", subsequent_indent="  ")
    ]
    return textwrap.indent("\n".join(lines), "    ")[:_LONGEST_VALUE]


def _tags(record: Record) -> dict[str, str]:
    provenance = record.provenance
    values = {
        CELL_TAG: record.cell.id,
        "mlflow.source.name": "fuzzylash",
        "mlflow.source.git.commit": provenance.commit,
        "corpus_digest": record.cell.corpus,
        "versions": ", ".join(f"{name} {version}" for name, version in provenance.versions.items()),
        "warnings": without_folders(" ".join(record.warnings.values()), record.cell.paths)[:_LONGEST_VALUE],
        "tuned": json.dumps(record.tuned)[:_LONGEST_VALUE] if record.tuned else None,
    }
    return {key: value for key, value in values.items() if value}


def _metrics(record: Record, outputs: Outputs) -> Iterator[tuple[str, float, int]]:
    """Yields key, value and step. A key with no prefix holds the mean over the folds, or the sum for a count."""
    folds = fold_metrics(record, outputs)
    scored = [values for fold, values in folds.items() if is_scored(fold)]
    for name in sorted({name for values in scored for name in values}):  # accuracy first: MLflow plots the first metric
        values_by_fold = [values[name] for values in scored if name in values]
        yield name, (sum if name in (*COUNTS, "n_test") else fmean)(values_by_fold), 0
    for step, (fold, values) in enumerate(folds.items()):
        for name, value in values.items():
            yield (f"fold/{name}", value, step) if fold.isdigit() else (f"{fold}/{name}", value, 0)
    for name, value in record.diagnostics().items():
        if math.isfinite(value):
            folder = "" if name in SIZES else "time/" if name.endswith("seconds") else "diagnostics/"
            yield folder + name, value, 0


def _key(text: str) -> str:
    """A key that MLflow accepts. Any other character is replaced by its hexadecimal code."""
    return re.sub(r"[^\w. -]", lambda match: f"_{ord(match[0]):x}_", text)[:250]
