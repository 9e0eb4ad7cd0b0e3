import os
import sys
from types import SimpleNamespace

import pytest
from hydra import compose, initialize_config_dir

from replication import cli
from replication.commands.run import CONF
from replication.experiment.grid import cell_from
from replication.experiment.plan import Planner
from tests.helpers import documents, write_csv

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("MLFLOW_TRACKING_URI", None)  # tests never write to the user's server


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder with a small corpus. What the command changes in this process is undone."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", list(sys.argv))
    environment = dict(os.environ)
    write_csv("corpus.csv", documents())
    yield tmp_path
    os.environ.clear()
    os.environ.update(environment)
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def command(folder, capsys):
    def call(*arguments):
        status = cli.main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return SimpleNamespace(status=status, text=printed.out + printed.err)

    return call


@pytest.fixture
def sweep(command):
    """Sweep the small corpus into the folder `study`, in this process."""
    usual = ["dataset=custom", "dataset.path=corpus.csv", "classifier=logistic", "dim=3", "output=study"]

    def call(*overrides):
        given = {str(text).partition("=")[0] for text in overrides}
        kept = [text for text in usual if text.partition("=")[0] not in given]
        return command("run", "-m", "hydra/launcher=basic", *kept, *overrides)

    return call


@pytest.fixture
def plan(folder):
    """One planned cell on the small corpus, its counts, and the cache that it may use."""

    def call(*overrides, cache="cache", path="corpus.csv"):
        with initialize_config_dir(str(CONF), version_base="1.3"):
            config = compose("config", ["dataset=custom", f"dataset.path={path}", *overrides], True)
        planner = Planner(folder / cache)
        [cell] = planner.plan([cell_from(config, config.hydra.runtime.choices, overrides)])
        return cell, planner.counts(cell), planner.cache

    return call


def pytest_collection_modifyitems(items):
    """The tests that wait on other processes start first, so that the rest run beside them."""
    items.sort(key=lambda item: item.path.name != "test_survival.py")
