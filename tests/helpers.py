"""Small corpora, and ways to run the command and look at what it left."""

import csv
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
from hydra.types import RunMode

from replication import publish
from replication.analysis.compare.view import View
from replication.analysis.tables.collect import open_tables
from replication.commands import grid
from replication.commands.composing import Sweep
from replication.commands.hydra_adapter import JobLoader, own_loader
from replication.experiment import evaluate as evaluation
from replication.experiment.cell import ALL_GROUPS
from replication.publish import sections
from replication.report.pages import markdown_page
from replication.tasks.classify import Predictions
from replication.tracking.database import local_uri
from replication.tracking.library import mlflow_settings

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
COMMAND = [sys.executable, "-m", "replication.cli"]


@cache
def composed(overrides):
    """`compose_sweep` for the shipped files, which no test edits. Sweeps share what their cells' keys do not change."""
    loader, master, job_loader = _loaded(tuple(text for text in overrides if not _is_of_cells(text)))
    with own_loader(), mock.patch.object(grid, "JobLoader", lambda *_: job_loader):
        return Sweep(master, grid.expand(loader, master, [text for text in overrides if not _is_for_hydra(text)]))


def _is_of_cells(override):
    return grid.key_of(override).partition(".")[0] in (*ALL_GROUPS, "dim", "seed", "bytes", "folds")


def _is_for_hydra(override):
    return grid.key_of(override).startswith("hydra")


@cache
def _loaded(overrides):
    with own_loader() as loader:
        master = loader.load_configuration("config", list(overrides), RunMode.MULTIRUN, from_shell=False)
        return loader, master, JobLoader(loader, master)


def import_mlflow():
    """MLflow would start its telemetry on import."""
    with mlflow_settings() as mlflow:
        return mlflow


def documents(n=60, labels=("ham", "spam"), seed=0, lean=3):
    """Texts in which each class leans to words of its own, so that classifiers are good but not perfect."""
    rng = np.random.default_rng(seed)
    words = np.array([f"w{a}{b}" for a in "abcdefgh" for b in "abcdef"])
    rows = []
    for i in range(n):
        weights = np.ones(len(words))
        weights[6 * (i % len(labels)) :][:6] = lean
        rows.append((" ".join(rng.choice(words, 12, p=weights / weights.sum())), labels[i % len(labels)]))
    return rows


def write_csv(path, rows, header=("text", "label"), encoding="utf-8", **dialect):
    with Path(path).open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return Path(path)


def with_usual(overrides):
    """A small, quick cell's keys, where the overrides do not set them."""
    usual = ["dataset=custom", "dataset.path=corpus.csv", "classifier=logistic", "dim=3", "output=study"]
    if "dataset=sample" in overrides:
        usual.remove("dataset.path=corpus.csv")
    given = {str(text).partition("=")[0].lstrip("+") for text in overrides}
    return [*(text for text in usual if text.partition("=")[0] not in given), *overrides]


def evaluate(cell, data, cache):
    """The record of a classification cell, and its predictions."""
    record, outputs = evaluation.evaluate(cell, data, cache)
    return record, Predictions(**outputs)


def findings(study="study"):
    return [text for section in sections(View.of(open_tables(Path(study)))) for text in section.findings]


def numbers(text):
    """Those in a sentence, without the ones in names such as F1 and FC-1.5."""
    return [float(found.replace("−", "-")) for found in re.findall(r"(?<![\w.-])−?\d+(?:\.\d+)?", text)]


def page(study="study"):
    """The report's Markdown, without the cost of drawing its figures."""
    return markdown_page(publish.page(View.of(open_tables(Path(study)))))


def start(*arguments):
    """The command in a process group of its own, as a terminal would start it."""
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background job ignores Ctrl-C
    )


def finish(process):
    output = process.communicate(timeout=400)[0]
    return process.returncode, output


def mlflow_runs(database):
    """Cell id (None for the parent) and status of every live run, read without MLflow's client."""
    query = """SELECT t.value, r.status FROM runs r
               LEFT JOIN tags t ON t.run_uuid = r.run_uuid AND t.key = 'fuzzylash.cell'
               WHERE r.lifecycle_stage = 'active'"""
    with closing(sqlite3.connect(database)) as connection:
        return sorted(connection.execute(query).fetchall(), key=str)


def mlflow_client(study="study"):
    """A client of the study's own store, and the id of the experiment that holds its runs."""
    client = import_mlflow().MlflowClient(local_uri(Path(study)))
    [experiment] = [
        found.experiment_id for found in client.search_experiments() if client.search_runs([found.experiment_id])
    ]
    return client, experiment


def each_cell_once(study):
    cells = {row["cell"] for row in csv.DictReader(Path(study, "results.csv").read_text().splitlines())}
    return sorted(((cell, "FINISHED") for cell in (*cells, None)), key=str)


def embeddings(count, width=48):
    """Unit vectors around 30 topics, whose variance falls from axis to axis. Fewer are the first rows of more."""
    topics = np.random.default_rng(0).standard_normal((30, width))
    rows = topics[np.arange(count) % 30] + 1.5 * np.random.default_rng(1).standard_normal((count, width))
    rows = rows / np.sqrt(np.arange(2, width + 2)) + 0.1
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def true_recall(queries, documents, found, distance="cosine"):
    """The share of the queries' ten nearest documents that are among those found."""
    scores, squares = queries.astype(float) @ documents.T, (documents.astype(float) ** 2).sum(axis=1)
    if distance == "cosine":
        scores /= np.sqrt(squares).clip(1e-9)
    if distance == "euclidean":
        scores -= squares / 2
    true = np.argsort(-scores, axis=1)[:, :10]
    return np.mean([len(set(one) & set(other[:10])) for one, other in zip(true, found, strict=True)]) / 10
