import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from replication import cli
from replication.commands.composing import compose_sweep
from replication.experiment.plan import Planner
from replication.experiment.running.lifeline import collect_garbage_seldom
from replication.experiment.running.runner import run
from replication.experiment.store.study import Study
from replication.tracking import database
from replication.tracking.tracker import Tracker
from tests.helpers import composed, documents, with_usual, write_csv

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("MLFLOW_EXPERIMENT_NAME", None)
os.environ.pop("MLFLOW_TRACKING_URI", None)  # tests never write to the user's server
collect_garbage_seldom()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder with a small corpus. What the command changes in this process is undone."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", list(sys.argv))
    environment, modules = dict(os.environ), set(sys.modules)
    write_csv("corpus.csv", documents())
    yield tmp_path
    os.environ.clear()
    os.environ.update(environment)
    for name in set(sys.modules) - modules:
        if str(vars(sys.modules[name]).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def command(folder, capsys):
    def call(*arguments):
        status = cli.main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return SimpleNamespace(status=status, text=printed.out + printed.err)

    return call


@pytest.fixture
def blank_figures(monkeypatch):
    """For a test of something else than figures, which take most of a small report's time."""
    monkeypatch.setattr("replication.report.folder.render", lambda figure, formats, *style: dict.fromkeys(formats, b""))


@pytest.fixture
def no_mlflow(monkeypatch):
    """For a test of something else than MLflow's view, which takes half of a small sweep's time."""
    for step in ("open", "send", "finish"):
        monkeypatch.setattr(Tracker, step, lambda self, *arguments: 0)


@pytest.fixture
def composed_once(monkeypatch):
    """For calls of `compare`, most of which ask for the same grid."""
    monkeypatch.setattr("replication.commands.call.compose_sweep", lambda overrides: composed(tuple(overrides)))


@pytest.fixture
def sweep(command):
    """The whole command on the small corpus, in this process, into the folder `study`."""
    return lambda *overrides: command("run", "-m", "hydra/launcher=basic", *with_usual(overrides))


@pytest.fixture
def mine(folder):
    """Write a file into the user's config folder, which `fill` then searches."""

    def write(name, text):
        (folder / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "mine" / name).write_text(text)

    sys.path.append(str(folder / "mine"))
    return write


@pytest.fixture
def fill(folder):
    """As `sweep`, but records alone: no report and no MLflow. Returns the outcome."""

    def call(*overrides):
        search = [f"hydra.searchpath=['file://{folder}/mine']"] if (folder / "mine").exists() else []
        grid = (compose_sweep if search else composed)((*with_usual(overrides), *search))
        return run(grid.cells, Study(folder.cwd() / grid.config.output), adapt=grid.config.hydra.sweeper.adapt)

    return call


@pytest.fixture
def plan(folder):
    """One planned cell on the small corpus, its representation, and the cache that it may use."""

    def call(*overrides, cache="cache", path="corpus.csv"):
        planner = Planner(folder / cache)
        [cell] = planner.plan(composed(("dataset=custom", f"dataset.path={path}", *overrides)).cells)
        return cell, planner.representation(cell), planner.cache

    return call


@pytest.fixture(scope="session")
def finished_study(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, mock.patch.dict(os.environ):
        patch.chdir(tmp_path_factory.mktemp("finished"))
        patch.setattr(sys, "argv", list(sys.argv))
        write_csv("corpus.csv", documents())
        assert cli.main(["run", "hydra/launcher=basic", *with_usual(["dim=2,3"])]) == 0
        return Path("study").absolute()


@pytest.fixture
def synced(finished_study, folder):
    """A study of two cells in the folder `study`, with its report and its MLflow store."""
    shutil.copytree(finished_study, folder / "study")
    database.prepare(folder / "study")


def pytest_collection_modifyitems(items):
    """The tests that wait on other processes start first, so that the rest run beside them."""
    items.sort(key=lambda item: item.path.name != "test_survival.py")
