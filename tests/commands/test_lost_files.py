"""No command replaces or deletes a file that it did not write, and a viewer changes no report."""

import errno
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from replication import compare
from replication.errors import InputError
from replication.io import storage
from replication.io.own_files import OwnFiles
from replication.tracking import database
from tests.helpers import documents, mlflow_client, write_csv

pytestmark = pytest.mark.usefixtures("blank_figures")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def put(name, text="mine"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize("name", ["results.csv", "mlflow.db", "identity.json", "report/README.md", "report/index.html"])
def test_a_sweep_refuses_a_folder_whose_files_it_would_replace_before_it_writes_anything(name, sweep):
    put(name)
    before = contents(".")
    outcome = sweep("output=.")
    assert outcome.status == 1
    assert name in outcome.text
    with pytest.raises(InputError, match=name):
        compare(*zip(*documents(), strict=True), "svd", output=".")
    assert contents(".") == before


@pytest.mark.usefixtures("synced")
def test_a_corpus_that_took_the_place_of_a_studys_results_survives(sweep, command):
    corpus = write_csv("study/results.csv", documents()).read_bytes()
    assert sweep("dataset.path=study/results.csv").status == command("sync", "study").status == 1
    assert Path("study/results.csv").read_bytes() == corpus


def test_a_sweep_in_the_working_folder_leaves_the_other_files_alone(sweep):
    names = ["mlflow.db-backup", "cache/.notes.tmp", "records/notes.txt", "report/figures/mine.png", "README.md"]
    for name in names:
        put(name)
        os.utime(name, (0, 0))
    assert sweep("output=.").status == sweep("output=.", "dim=2").status == 0
    assert [Path(name).read_text() for name in names] == ["mine"] * len(names)


@pytest.mark.usefixtures("synced")
@pytest.mark.parametrize(
    ("verb", "name"),
    [
        *(("report", name) for name in ("results.csv", "study.json", "figures/f1.png", "tables/ranking_1.tex")),
        ("errors", "mistakes.csv"),
    ],
)
def test_a_file_in_the_way_is_named_and_nothing_is_written(verb, name, command):
    put(f"paper/{name}")
    outcome = command(verb, "study", "--to", "paper")
    assert outcome.status == 1
    assert f"paper/{name}" in outcome.text
    assert contents("paper") == {Path("paper", name): b"mine"}


@pytest.mark.usefixtures("synced")
def test_an_edited_file_of_a_report_is_neither_replaced_nor_deleted(command):
    assert command("report", "study", "--to", "paper", "--format", "svg").status == 0
    put("paper/figures/f1.svg")
    assert "f1.svg" in command("report", "study", "--to", "paper", "--format", "svg").text
    assert command("report", "study", "--to", "paper").status == 0
    assert [path.read_text() for path in Path("paper/figures").glob("*.svg")] == ["mine"]


@pytest.mark.usefixtures("synced")
def test_a_report_without_its_hidden_files_is_still_known(command):
    shutil.copytree("study/report", "copy", ignore=shutil.ignore_patterns(".*"))
    assert command("report", "study", "--to", "copy", "--where", "dim=2").status == 0
    assert len(Path("copy/results.csv").read_text().splitlines()) == 1 + 5


@pytest.mark.usefixtures("synced")
def test_time_keeps_a_users_costs(command):
    put("study/costs.csv", "cell,price\nA1,3\n")
    assert "costs.csv" in command("time", "study").text
    assert Path("study/costs.csv").read_text() == "cell,price\nA1,3\n"


@pytest.mark.usefixtures("synced")
def test_a_users_own_mlflow_database_is_not_taken_over(command):
    Path("study/mlflow.db").unlink()
    database.prepare(Path("study"))
    client = database.open_client(Path("study"))
    client.create_run(client.create_experiment("theirs", Path("elsewhere").absolute().as_uri()))
    assert "--tracking-uri sqlite:///study/mlflow.db" in command("sync", "study").text
    with closing(sqlite3.connect("study/mlflow.db")) as store:
        [(place,)] = store.execute("SELECT artifact_uri FROM runs")
    assert "elsewhere" in place


@pytest.mark.usefixtures("synced")
def test_the_viewer_shows_the_report_as_it_is_and_a_sweep_keeps_its_style(command, sweep, fill, monkeypatch):
    monkeypatch.setattr(os, "execve", lambda *arguments: None)
    assert command("report", "study", "--metric", "mcc", "--format", "svg").status == 0
    fill("dim=4")  # the report is now out of date
    before = contents("study/report")
    assert command("ui", "study").status == 0
    assert contents("study/report") == before
    client, experiment = mlflow_client()
    assert len(client.search_runs([experiment], "params.dim = '4'")) == 1
    assert list(Path("study/mlartifacts").glob("*/artifacts/figures/mcc.svg"))
    assert sweep("dim=5").status == 0
    assert Path("study/report/figures/mcc.svg").exists()
    assert ",5," in Path("study/report/figures/mcc.csv").read_text()


def test_writing_can_be_repeated_after_it_was_cut_off_at_any_file(folder, monkeypatch):
    files, write = OwnFiles(folder, lambda name: False), storage.write_bytes
    for step in range(4):
        files.write({"a": b"old", "b": b"old"})
        allowed = iter(range(step))
        with monkeypatch.context() as patch, pytest.raises(StopIteration):
            patch.setattr(storage, "write_bytes", lambda *given, allowed=allowed: (next(allowed), write(*given)))
            files.write({"a": b"new", "b": b"new"})
        files.write({"a": b"last", "b": b"last"})
        assert Path("a").read_bytes() == Path("b").read_bytes() == b"last"


def test_a_killed_writer_of_a_new_file_leaves_nothing(folder):
    code = (
        "import os, pathlib; from replication.io.storage import creating\n"
        "with creating(pathlib.Path('out/codes.npy')) as file: file.write(bytes(10**6)); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert list(Path("out").iterdir()) == []


def test_a_file_that_appears_while_ours_is_written_stays(folder):
    with pytest.raises(InputError, match="exists"), storage.creating(Path("out/codes.npy")) as file:
        np.save(file, [1])
        put("out/codes.npy")
    assert contents("out") == {Path("out/codes.npy"): b"mine"}


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_only_a_sweep_says_that_cells_are_saved(stop, command, monkeypatch):
    def main(arguments):
        raise stop

    for verb in ("run", "export", "transform"):
        monkeypatch.setattr(f"replication.commands.{verb}.main", main)
        assert ("Finished cells are saved" in command(verb).text) == (verb == "run")


def test_a_read_only_folder_is_named_with_what_to_type(sweep, monkeypatch):
    def mkdir(path, *arguments, **keywords):
        raise OSError(errno.EROFS, "Read-only file system", str(path))

    monkeypatch.setattr(Path, "mkdir", mkdir)
    text = sweep().text
    assert f"{Path.cwd()} is read-only" in text
    assert "output=" in text
