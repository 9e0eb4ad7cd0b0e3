"""MLflow as a view of a study's records: one parent run, and one child run per cell."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import yaml

from replication.analysis.folds import is_scored
from replication.analysis.metrics import COUNTS, fold_metrics
from replication.experiment.record import Predictions, Record
from replication.experiment.study import Study
from replication.io import storage
from replication.tracking import connection

STUDY_TAG, CELL_TAG, REPORT_TAG = "fuzzylash.study", "fuzzylash.cell", "fuzzylash.report"
_LONGEST_VALUE = 6000


@dataclass
class _Run:
    run_id: str
    status: str

    @classmethod
    def of(cls, run: Any) -> "_Run":
        return cls(run.info.run_id, run.info.status)


class Tracker:
    """Sends what MLflow lacks, once. A run counts as sent when it is finished, so a cut-off one is completed."""

    def __init__(self, study: Study, uri: str | None = None) -> None:
        self.study, self.uri = study, uri
        self._client: Any = None
        self._runs: dict[str | None, _Run] = {}  # by cell; the parent is under None

    def send(self, records: Iterable[Record]) -> int:
        """Returns how many were missing."""
        sent = 0
        for record in records:
            if self._client is None or not self._is_whole(record.cell.id):
                with self._exclusive():
                    sent += self._send(record)
        return sent

    def finish(self, records: list[Record], report: Path, version: str) -> int:
        """Send all records, retire the runs of outdated ones, and attach the report. Returns how many were sent."""
        sent = self.send(records)
        with self._exclusive():
            for cell_id in self.study.record_ids() - {record.cell.id for record in records}:
                if cell_id in self._runs and self.study.read(cell_id):
                    self._client.delete_run(self._runs.pop(cell_id).run_id)
            parent = self._client.get_run(self._runs[None].run_id)
            if report.is_dir() and (parent.data.tags.get(REPORT_TAG) != version or self._lost_artifacts(None)):
                self._client.log_artifacts(parent.info.run_id, str(report))
                self._client.set_tag(parent.info.run_id, REPORT_TAG, version)
        return sent

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        with storage.lock(self.study.cache, "mlflow"):
            if self._client is None:
                self._identity = self.study.identity()
                client, self._experiment = connection.connect(self.study.folder, self.uri)
                self._runs = self._search(client, f"tags.`{STUDY_TAG}` = '{self._identity}'")
                if None not in self._runs:
                    tags, name = {STUDY_TAG: self._identity}, self.study.folder.resolve().name
                    self._runs[None] = _Run.of(client.create_run(self._experiment, tags=tags, run_name=name))
                if self._runs[None].status != "FINISHED":
                    client.set_terminated(self._runs[None].run_id)
                self._client = client
            yield

    def _search(self, client: Any, condition: str) -> dict[str | None, _Run]:
        runs: dict[str | None, _Run] = {}
        token = None
        while True:
            page = client.search_runs([self._experiment], condition, page_token=token)
            runs |= {run.data.tags.get(CELL_TAG): _Run.of(run) for run in page}
            if not (token := page.token):
                return runs

    def _lost_artifacts(self, key: str | None) -> bool:
        return self.uri is None and not (self.study.folder / "mlartifacts" / self._runs[key].run_id).is_dir()

    def _is_whole(self, cell_id: str) -> bool:
        return cell_id in self._runs and self._runs[cell_id].status == "FINISHED" and not self._lost_artifacts(cell_id)

    def _send(self, record: Record) -> bool:
        cell, client = record.cell, self._client
        if not self._is_whole(cell.id):  # a sweep beside this one may have sent it since we looked
            self._runs |= self._search(
                client, f"tags.`{CELL_TAG}` = '{cell.id}' and tags.`{STUDY_TAG}` = '{self._identity}'"
            )
        if self._is_whole(cell.id):
            return False
        entities, ended = connection.import_mlflow().entities, int(1000 * record.provenance.created)
        if cell.id not in self._runs:
            tags = {STUDY_TAG: self._identity, "mlflow.parentRunId": self._runs[None].run_id, **_tags(record)}
            totals = record.totals
            started = ended - int(1000 * (totals.fit_seconds + totals.predict_seconds))
            self._runs[cell.id] = _Run.of(client.create_run(self._experiment, started, tags, cell.title[:250]))
        run_id = self._runs[cell.id].run_id
        parameters = {_key(key): str(value)[:_LONGEST_VALUE] for key, value in (cell.parameters() | cell.names).items()}
        measured = _metrics(record, self.study.predictions(cell.id))
        metrics = [entities.Metric(key, value, ended, step) for key, value, step in measured]
        params = [entities.Param(key, value) for key, value in parameters.items()]
        client.log_batch(run_id, metrics, params, synchronous=True)
        client.log_text(run_id, yaml.safe_dump(cell.settings, sort_keys=False, allow_unicode=True), "config.yaml")
        client.set_terminated(run_id, end_time=ended)
        self._runs[cell.id].status = "FINISHED"
        return True


def _tags(record: Record) -> dict[str, str]:
    provenance = record.provenance
    tags = {
        CELL_TAG: record.cell.id,
        "mlflow.source.name": "fuzzylash",
        "mlflow.source.git.commit": provenance.commit,
        "corpus_digest": record.cell.corpus,
        "versions": ", ".join(f"{name} {version}" for name, version in provenance.versions.items()),
        "warnings": " ".join(record.warnings.values())[:_LONGEST_VALUE],
        "tuned": json.dumps(record.tuned)[:_LONGEST_VALUE] if record.tuned else None,
    }
    return {key: value for key, value in tags.items() if value}


def _metrics(record: Record, predictions: Predictions) -> Iterator[tuple[str, float, int]]:
    """Key, value and step. Under cross-validation the plain keys hold means, or sums for counts."""
    folds = fold_metrics(record, predictions)
    scored = [values for fold, values in folds.items() if is_scored(fold)]
    for name in sorted(scored[0]):  # accuracy first: MLflow plots the first metric
        values_by_fold = [values[name] for values in scored]
        yield name, (sum if name in (*COUNTS, "n_test") else fmean)(values_by_fold), 0
    for step, (fold, values) in enumerate(folds.items()):
        for name, value in values.items():
            yield (f"fold/{name}", value, step) if fold.isdigit() else (f"{fold}/{name}", value, 0)
    for name, value in record.diagnostics().items():
        if math.isfinite(value):
            yield f"{'time' if name.endswith('seconds') else 'diagnostics'}/{name}", value, 0


def _key(text: str) -> str:
    """A key that MLflow accepts; other characters are spelt by their code."""
    return re.sub(r"[^\w. -]", lambda match: f"_{ord(match[0]):x}_", text)[:250]
