"""A study's views repair themselves, and a stranger's study cannot reach outside its folder."""

import logging
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from replication import compare, load_results
from replication.errors import InputError
from replication.experiment.store.study import Study
from replication.tracking.library import mlflow_settings
from tests.helpers import documents, each_cell_once, mlflow_client, mlflow_runs

pytestmark = pytest.mark.usefixtures("synced", "blank_figures")


def execute(*statements):
    with closing(sqlite3.connect("study/mlflow.db")) as database, database:
        return [database.execute(statement).fetchall() for statement in statements][-1]


def overwrite_runs_table():
    [(page, size)] = execute("SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'runs'")
    with Path("study/mlflow.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


def delete_parent():
    client, experiment = mlflow_client()
    client.delete_run(next(r.info.run_id for r in client.search_runs([experiment]) if r.info.run_name == "study"))


def rename_experiment():
    client, experiment = mlflow_client()
    client.rename_experiment(experiment, "mine")
    client.create_experiment("fuzzylash")  # as another study would
    client.delete_run(client.search_runs([experiment], "params.dim = '2'")[0].info.run_id)


def delete_experiment():
    client, experiment = mlflow_client()
    client.delete_experiment(experiment)


MISHAPS = {
    "empty": lambda: Path("study/mlflow.db").write_bytes(b""),
    "no runs table": lambda: execute("DROP TABLE runs"),
    "damaged runs table": overwrite_runs_table,
    "deleted experiment": delete_experiment,
    "renamed experiment": rename_experiment,
    "deleted parent": delete_parent,
    "lost manifest": lambda: Path("study/report/.manifest.json").unlink(),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_sync_repairs_the_views(mishap, command):
    MISHAPS[mishap]()
    outcome = command("sync", "study")
    assert outcome.status == 0, outcome.text
    assert mlflow_runs("study/mlflow.db") == each_cell_once("study")
    client, experiment = mlflow_client()
    runs = client.search_runs([experiment])
    [parent] = [run.info.run_id for run in runs if not run.data.params]
    assert {run.data.tags["mlflow.parentRunId"] for run in runs if run.data.params} == {parent}
    assert Path("study/mlartifacts", parent, "artifacts/results.csv").is_file()
    assert sorted(path.name for path in Path().iterdir()) == ["corpus.csv", "study"]


def test_a_broken_store_is_kept_beside_the_new_one(command):
    for content in (b"first", b"second"):
        Path("study/mlflow.db").write_bytes(content * 100)
        command("sync", "study")
    assert sorted(path.read_bytes()[:5] for path in Path("study").glob("mlflow.db.damaged*")) == [b"first", b"secon"]


@pytest.mark.parametrize(
    "link",
    ["mlartifacts", "mlartifacts/run", "report/figures", "report/notes", "cache", "mlflow.db-journal", "records/x.npz"],
)
def test_nothing_is_read_or_written_through_a_link(link, command, sweep):
    Path("theirs").mkdir()
    Path("theirs/README.md").write_text("private")
    shutil.rmtree(Path("study", link), ignore_errors=True)
    Path("study", link).symlink_to(Path("theirs").absolute())
    for outcome in (command("sync", "study"), command("ui", "study"), command("verify", "study"), sweep()):
        assert f"study/{link} is a link to" in outcome.text
    with pytest.raises(InputError, match="is a link to"):
        load_results("study")
    assert [path.read_text() for path in Path("theirs").iterdir()] == ["private"]


def test_the_study_itself_may_be_reached_by_a_link(command):
    Path("shortcut").symlink_to("study")
    Path("study/my notes").symlink_to("../corpus.csv")
    assert command("sync", "shortcut").status == 0


@pytest.mark.parametrize("column", ["artifact_uri = '{0}'", "run_uuid = '../../theirs/' || run_uuid"])
def test_the_store_cannot_send_artifacts_elsewhere(column, command):
    Path("theirs").mkdir()
    execute(f"UPDATE runs SET status = 'RUNNING', {column.format(Path('theirs').absolute())}")
    assert command("sync", "study").status == 0
    assert not list(Path("theirs").iterdir())


def test_a_trigger_cannot_send_artifacts_elsewhere(command):
    Path("theirs").mkdir()
    redirect = f"UPDATE runs SET artifact_uri = '{Path('theirs').absolute()}'"
    execute(f"CREATE TRIGGER t AFTER UPDATE ON runs BEGIN {redirect}; END", "UPDATE runs SET status = 'RUNNING'")
    assert "kept as mlflow.db.damaged" in command("sync", "study").text
    assert not list(Path("theirs").iterdir())


def test_a_run_lasts_as_long_as_its_cell_and_the_parent_holds_the_findings():
    client, experiment = mlflow_client()
    [cell] = client.search_runs([experiment], "params.dim = '2'")
    seconds = Study(Path("study")).read(cell.data.tags["fuzzylash.cell"]).seconds
    assert seconds > 0
    assert cell.info.end_time - cell.info.start_time == pytest.approx(1000 * seconds, abs=2)
    assert (
        "The best of 2 settings"
        in client.get_run(cell.data.tags["mlflow.parentRunId"]).data.tags["mlflow.note.content"]
    )


@pytest.mark.parametrize("by_flag", [True, False])
def test_the_experiment_can_be_named(by_flag, command, monkeypatch):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "from the environment")
    command("sync", "study", *(["--tracking-experiment", "mine"] if by_flag else []))
    counts = execute("SELECT e.name, count(*) FROM experiments e JOIN runs USING (experiment_id) GROUP BY 1")
    assert dict(counts) == {"fuzzylash": 3, "mine" if by_flag else "from the environment": 3}


def test_a_study_is_found_beyond_the_first_thousand_experiments(command):
    execute(
        "UPDATE experiments SET name = 'mine' WHERE name = 'fuzzylash'",
        """WITH RECURSIVE numbers(n) AS (SELECT 1 UNION SELECT n + 1 FROM numbers WHERE n < 1000)
           INSERT INTO experiments (name, lifecycle_stage, creation_time)
           SELECT 'newer ' || n, 'active', 9000000000000 FROM numbers""",
    )
    assert command("sync", "study").status == 0
    assert mlflow_runs("study/mlflow.db") == each_cell_once("study")


@pytest.mark.parametrize("name", ["100%", "a%20b %3F", "why? #1 é&uri=false"])
def test_the_database_stays_in_a_study_of_any_name(name, command):
    Path("study/mlflow.db").unlink()
    shutil.rmtree("study/mlartifacts")
    Path("study").rename(name)
    assert command("sync", name).status == 0
    assert sorted(path.name for path in Path().iterdir()) == sorted(["corpus.csv", name])
    assert mlflow_runs(Path(name, "mlflow.db")) == each_cell_once(name)
    client, experiment = mlflow_client(name)
    [run] = client.search_runs([experiment], "params.dim = '2'")
    assert [artifact.path for artifact in client.list_artifacts(run.info.run_id)] == ["config.yaml"]


def test_our_settings_do_not_outlast_our_calls(monkeypatch, caplog):
    monkeypatch.delenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", raising=False)
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "77")
    monkeypatch.setenv("MLFLOW_SQLALCHEMYSTORE_POOL_SIZE", "3")
    caplog.set_level(logging.INFO, "mlflow")
    before = dict(os.environ)
    compare(*zip(*documents(), strict=True), "svd", dims=2, seeds=0, output="mine")
    assert mlflow_runs("mine/mlflow.db") == each_cell_once("mine")
    with pytest.raises(KeyError), mlflow_settings():
        assert (os.environ["MLFLOW_HTTP_REQUEST_MAX_RETRIES"], os.environ["MLFLOW_HTTP_REQUEST_TIMEOUT"]) == ("0", "77")
        raise KeyError
    assert dict(os.environ) == before
    assert logging.getLogger("mlflow").level == logging.INFO


def test_a_failure_of_the_local_store_shows_in_the_exit_status(sweep, monkeypatch):
    def refuse(folder):
        raise TypeError("no such pool")

    monkeypatch.setattr("replication.tracking.database.open_client", refuse)
    outcome = sweep("output=new")
    assert outcome.status == 1
    assert "no such pool" in outcome.text
    assert "fuzzylash sync new" in outcome.text
    assert len(load_results("new")) == 5
