"""MLflow as a view of a study's records: one parent run, and one child run per cell."""

import re
import shlex
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from replication.errors import first_line
from replication.experiment.record import Record
from replication.experiment.study import Study
from replication.io import storage
from replication.io.secrets import redacted
from replication.tracking import database, entries
from replication.tracking.connection import STUDY_TAG, Destination, connect
from replication.tracking.entries import CELL_TAG
from replication.tracking.library import import_mlflow

REPORT_TAG, PARENT_TAG = "fuzzylash.report", "mlflow.parentRunId"


@dataclass
class Overview:
    """What the parent run shows."""

    report: Path
    version: str  # of the report
    findings: list[str]


@dataclass
class _Run:
    run_id: str
    status: str
    parent: str | None

    @classmethod
    def of(cls, run: Any) -> "_Run":
        return cls(run.info.run_id, run.info.status, run.data.tags.get(PARENT_TAG))


class Tracker:
    """Sends what MLflow lacks, once. A run counts as sent when it is finished, so a cut-off one is completed."""

    def __init__(self, study: Study, destination: Destination) -> None:
        self.study, self.destination = study, destination
        self.experiment = ""  # its id, once connected
        self._client: Any = None
        self._runs: dict[str | None, _Run] = {}  # by cell; the parent is under None
        self._name = uuid.uuid4().hex

    def open(self) -> None:
        """Connect ahead of the first record."""
        if self._client is None:
            with self._exclusive():
                pass

    def send(self, records: Iterable[Record]) -> int:
        """Returns how many were missing."""
        sent = 0
        for record in records:
            if self._client is None or not self._is_whole(record.cell.id):
                with self._exclusive():
                    sent += self._send(record)
        return sent

    def finish(self, records: list[Record], overview: Overview) -> int:
        """Send all records, retire the runs of outdated ones, and attach the report. Returns how many were sent."""
        sent = self.send(records)
        with self._exclusive():
            for cell_id in self.study.record_ids() - {record.cell.id for record in records}:
                if cell_id in self._runs and self.study.read(cell_id):
                    self._client.delete_run(self._runs.pop(cell_id).run_id)
            self._describe_study(overview)
        if self.destination.uri is None:
            database.release(self._client)
        return sent

    def advice(self, error: Exception) -> str:
        """What went wrong, and a command that can mend it."""
        uri, name = self.destination.uri, self.destination.experiment
        reason = redacted(first_line(error), uri)[:200]
        command = f"fuzzylash sync {shlex.quote(str(self.study.folder))}"
        if uri is None:
            remedy = f"delete {self.study.folder / 'mlflow.db'} if this recurs, and send them with: {command}"
        elif re.search(r"\b403\b|PERMISSION_DENIED", str(error)):
            remedy = (
                "the experiment may be another user's, so name one of your own (tracking_experiment= in a sweep): "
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
            is_alone = storage.read_json(last_writer) == self._name
            if not is_alone:
                storage.write_text(last_writer, f'"{self._name}"')
            if self._client is None:
                self._identity = self.study.identity()
                client, self.experiment = connect(self.study.folder, self.destination, self._identity)
                self._read_runs(client)
                self._client = client
            elif not is_alone:  # a sweep beside this one has written since we looked
                self._read_runs(self._client)
            try:
                yield
            except BaseException:
                self._client = None  # a request may have been carried out without an answer
                raise

    def _read_runs(self, client: Any) -> None:
        """And mend their parent, which may be missing, unfinished or deleted."""
        self._runs, token = {}, None
        while True:
            page = client.search_runs([self.experiment], f"tags.`{STUDY_TAG}` = '{self._identity}'", page_token=token)
            self._runs |= {run.data.tags.get(CELL_TAG): _Run.of(run) for run in page}
            if not (token := page.token):
                break
        if None not in self._runs:
            tags, name = {STUDY_TAG: self._identity}, self.study.folder.resolve().name
            self._runs[None] = _Run.of(client.create_run(self.experiment, tags=tags, run_name=name))
        parent = self._runs[None]
        if parent.status != "FINISHED":
            client.set_terminated(parent.run_id)
        for run in self._runs.values():
            if run is not parent and run.parent != parent.run_id:
                client.set_tag(run.run_id, PARENT_TAG, parent.run_id)

    def _lost_artifacts(self, key: str | None) -> bool:
        folder = self.study.folder / "mlartifacts" / self._runs[key].run_id
        return self.destination.uri is None and not folder.is_dir()

    def _is_whole(self, cell_id: str) -> bool:
        return cell_id in self._runs and self._runs[cell_id].status == "FINISHED" and not self._lost_artifacts(cell_id)

    def _send(self, record: Record) -> bool:
        cell, client = record.cell, self._client
        if self._is_whole(cell.id):
            return False
        entities, (started, ended) = import_mlflow().entities, entries.span(record)
        if cell.id not in self._runs:
            tags = {STUDY_TAG: self._identity, PARENT_TAG: self._runs[None].run_id, **entries.tags(record)}
            self._runs[cell.id] = _Run.of(client.create_run(self.experiment, started, tags, cell.title[:250]))
        run_id = self._runs[cell.id].run_id
        client.log_text(run_id, yaml.safe_dump(cell.settings, sort_keys=False, allow_unicode=True), "config.yaml")
        measured = entries.metrics(record, self.study.predictions(cell.id))
        metrics = [entities.Metric(key, value, ended, step) for key, value, step in measured]
        params = [entities.Param(key, value) for key, value in entries.parameters(record).items()]
        client.log_batch(run_id, metrics, params, synchronous=True)
        client.set_terminated(run_id, end_time=ended)
        self._runs[cell.id].status = "FINISHED"
        return True

    def _describe_study(self, overview: Overview) -> None:
        run_id = self._runs[None].run_id
        if self._client.get_run(run_id).data.tags.get(REPORT_TAG) != overview.version or self._lost_artifacts(None):
            self._client.log_artifacts(run_id, str(overview.report))
            self._client.set_tag(run_id, "mlflow.note.content", entries.description(overview.findings))
            self._client.set_tag(run_id, REPORT_TAG, overview.version)
