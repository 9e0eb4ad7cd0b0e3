"""Real processes, real signals, real servers. Each study must end equal to an undisturbed one."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import requests

from replication import load_results
from replication.commands.composing import compose_sweep
from replication.experiment.running.runner import run
from replication.experiment.store.study import Study
from replication.io.spreadsheet import to_csv
from tests.helpers import documents, each_cell_once, finish, mlflow_runs, start, write_csv

GRID = ["dataset=custom", "dataset.path=corpus.csv", "reducer=svd,fc15", "classifier=random_forest", "dim=2,3,4,5,6,7"]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        write_csv("corpus.csv", documents())
        run(compose_sweep(GRID).cells, Study(folder / "study"))
    return to_csv(load_results(folder / "study"))


def wait_for(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, process.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(0.005)


def records():
    return len(list(Path("study/records").glob("*.npz")))


def assert_whole(undisturbed, database="study/mlflow.db"):
    assert Path("study/results.csv").read_text() == undisturbed
    assert mlflow_runs(database) == each_cell_once("study")


@pytest.mark.slow
@pytest.mark.usefixtures("blank_figures")
def test_a_sweep_resumes_after_ctrl_c_a_killed_worker_and_being_killed(command, undisturbed):
    def start_and_wait_for_a_record():
        done, process = records(), start("run", *GRID, "output=study", "hydra.launcher.n_jobs=2")
        wait_for(lambda: records() > done, process)
        return process

    process = start_and_wait_for_a_record()
    os.killpg(process.pid, signal.SIGINT)
    status, output = finish(process)
    assert status == 130, output
    assert "same command to resume" in output, output
    assert "Traceback" not in output, output

    process = start_and_wait_for_a_record()
    next(child for child in psutil.Process(process.pid).children() if "tracker" not in str(child.cmdline())).kill()
    status, output = finish(process)
    assert status == 1, output
    assert "worker died" in output, output
    assert "resume" in output, output
    assert "Traceback" not in output, output

    process = start_and_wait_for_a_record()
    process.kill()  # the sweep alone: its workers must go too, or their open pipe would keep us waiting
    assert finish(process)[0] == -signal.SIGKILL

    process = start("run", *GRID, "output=study", "hydra/launcher=basic")
    wait_for(lambda: len(list(Path("study/mlartifacts").glob("*"))) > 5, process)  # in the middle of MLflow's writes
    os.killpg(process.pid, signal.SIGKILL)
    finish(process)

    assert command("run", *GRID, "output=study", "hydra/launcher=basic").status == 0
    assert_whole(undisturbed)


@pytest.mark.parametrize("launcher", [[], ["hydra.launcher.timeout=900"]], ids=["ours", "Hydra's"])
@pytest.mark.slow
def test_workers_end_with_a_sweep_that_is_killed_while_they_start(launcher, folder):
    def workers():
        return [child for child in psutil.Process(process.pid).children() if "tracker" not in str(child.cmdline())]

    process = start("run", *GRID, "output=study", "hydra.launcher.n_jobs=2", *launcher)
    wait_for(lambda: len(workers()) > 1, process)
    process.kill()
    assert finish(process)[0] == -signal.SIGKILL  # it returns only when all that hold the pipe have ended
    assert not records()


@pytest.mark.slow
def test_two_sweeps_and_four_workers_share_a_fresh_study(folder, undisturbed):
    sweeps = [start("run", *GRID, "output=study", f"hydra.launcher.n_jobs={workers}") for workers in (4, 1)]
    assert [finish(process)[0] for process in sweeps] == [0, 0]
    assert_whole(undisturbed)


@pytest.mark.usefixtures("blank_figures")
@pytest.mark.slow
def test_a_cluster_jobs_files_hold_no_password(command):
    pytest.importorskip("submitit")
    with socket.socket() as unused:  # bound and not listening, so the tracker is refused at once
        unused.bind(("127.0.0.1", 0))
        address = f"++tracking_uri=http://me:hunter2@127.0.0.1:{unused.getsockname()[1]}"
        launcher = ["hydra/launcher=submitit_local", "hydra.sweep.dir=kept"]
        assert command("run", *GRID[:2], "dim=2", "output=study", address, *launcher).status == 0
    assert list(Path("kept").rglob("*.pkl"))
    assert not [path for path in Path("kept").rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


@pytest.mark.slow
@pytest.mark.usefixtures("blank_figures")
def test_submitit_batches_give_the_same_results(command, undisturbed):
    pytest.importorskip("submitit")
    outcome = command("run", *GRID, "output=study", "hydra/launcher=submitit_local", "hydra.sweeper.cells_per_job=6")
    assert outcome.status == 0, outcome.text
    assert_whole(undisturbed)


@pytest.mark.slow
@pytest.mark.usefixtures("blank_figures")
def test_a_sweep_outlives_a_dead_server_and_sync_catches_up_once(command, undisturbed, monkeypatch):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        uri = f"http://127.0.0.1:{port}"
        with monkeypatch.context() as patch:
            patch.setenv("MLFLOW_TRACKING_URI", uri)
            outcome = command("run", *GRID, "output=study", "hydra/launcher=basic")
        assert outcome.status == 0, outcome.text
        assert "fuzzylash sync study" in outcome.text
        assert command("sync", "study", "--tracking-uri", uri).status == 1

    def answers():
        try:
            return requests.get(f"{uri}/health", timeout=5).ok
        except requests.ConnectionError:
            time.sleep(0.2)

    options = [
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--workers",
        "1",
        "--backend-store-uri",
        "sqlite:///server.db",
    ]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    server = subprocess.Popen(
        [sys.executable, "-m", "mlflow", "server", *options], env=environment, start_new_session=True
    )
    try:
        wait_for(answers, server)
        assert "Sent 12 cell" in command("sync", "study", "--tracking-uri", uri).text
        assert "Sent 0 cell" in command("sync", "study", "--tracking-uri", uri).text
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
    assert_whole(undisturbed, "server.db")
    assert len(list(Path("mlartifacts").glob("**/results.csv"))) == 1
    assert not Path("study/mlflow.db").exists()
