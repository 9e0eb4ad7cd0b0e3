"""Connecting to MLflow, on a server or in a study's folder, and finding the study's experiment."""

import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from replication.tracking import database
from replication.tracking.library import mlflow_settings

EXPERIMENT = "fuzzylash"
# Each task's main metric. MLflow lists the runs by one metric, so each has a view of its own.
MAIN_METRICS = {
    "classify": "f1",
    "neighbours": "neighbour_recall",
    "search": "ndcg_at_10",
    "cluster": "v_measure",
    "few_labels": "macro_f1",
}


def _view(task: str) -> str:
    """A saved view that lists the cells, the best first. MLflow's default view hides them under their parent run."""
    metrics = dict.fromkeys([MAIN_METRICS[task], "accuracy", *MAIN_METRICS.values(), "bytes_per_document"])
    parameters = ("dataset", "task", "reducer", "dim", "quantiser", "classifier", "seed")
    columns = ["attributes.`Duration`", *(f"metrics.`{name}`" for name in metrics)]
    columns += [f"params.`{name}`" for name in parameters]
    order = {"orderByKey": f"metrics.`{MAIN_METRICS[task]}`", "orderByAsc": False}
    return json.dumps({"searchFilter": "metrics.n_test > 0", **order, "selectedColumns": columns})


_TAGS = {
    "mlflow.experimentKind": "custom_model_development",  # otherwise MLflow opens its page for LLM traces
    **{f"mlflow.sharedViewState.{task}": _view(task) for task in MAIN_METRICS},
}
_PAUSES = (1, 2, 4, 8, 15, 30)  # seconds to wait for a busy server
_UPLOADS, _UPLOAD_RETRIES = ("log_text", "log_artifacts"), "5"  # MLflow's pauses then add up to a minute, too


@dataclass(frozen=True)
class Destination:
    uri: str | None = None  # None for the database in the study's folder
    experiment: str | None = None  # None for the one that already holds the study, or else EXPERIMENT


class _Client:
    """MLflow's client, called with our settings. It repeats a call that a busy server refused with status 429."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def __getattr__(self, name: str) -> Any:
        return partial(self._call, name)

    def _call(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        # The error of a refused upload has no status. Repeating an upload is harmless, so MLflow may do that itself.
        retries = "MLFLOW_HTTP_REQUEST_MAX_RETRIES"
        settings = {retries: os.environ.get(retries, _UPLOAD_RETRIES)} if name in _UPLOADS else {}
        call = mlflow_settings(**settings)(partial(getattr(self._client, name), *arguments, **keywords))
        for pause in _PAUSES:
            try:
                return call()
            except Exception as error:
                if http_status(error) != HTTPStatus.TOO_MANY_REQUESTS:
                    raise
            time.sleep(pause)
        return call()


def http_status(error: Any) -> int | None:
    """The status in an error of MLflow or of requests."""
    if hasattr(error, "get_http_status_code"):
        return error.get_http_status_code()
    return getattr(getattr(error, "response", None), "status_code", None)


def pages(search: Any, *arguments: Any) -> Iterator[Any]:
    """Every page of results of one of the client's searches."""
    page = search(*arguments)
    yield page
    while page.token:
        yield (page := search(*arguments, page_token=page.token))


def connect(folder: Path, destination: Destination, identity: str) -> tuple[Any, str]:
    """Returns a client and the experiment's ID. The caller must hold the study's MLflow lock."""
    if destination.uri:
        with mlflow_settings() as mlflow:
            client = _Client(mlflow.MlflowClient(destination.uri))
    else:
        database.prepare(folder)
        client = _Client(database.open_client(folder))
    name = destination.experiment or EXPERIMENT
    holder = None if destination.experiment else _experiment_with_study(client, identity)
    experiment = holder or client.get_experiment_by_name(name)
    if experiment is None:
        location = None if destination.uri else database.artifacts_uri(folder)
        return client, client.create_experiment(name, location, _TAGS)
    if experiment.lifecycle_stage == "deleted":  # a deleted experiment keeps its name, so we cannot create another
        client.restore_experiment(experiment.experiment_id)
    for key in _TAGS.keys() - experiment.tags.keys() if destination.uri is None else ():
        client.set_experiment_tag(experiment.experiment_id, key, _TAGS[key])
    return client, experiment.experiment_id


def study_filter(identity: str) -> str:
    return f"tags.`{database.STUDY_TAG}` = '{identity}'"


def page_of(experiment: str, task: str) -> str:
    """The end of the address at which MLflow shows the cells."""
    return f"/#/experiments/{experiment}/runs?workflowType=machine_learning&viewStateShareKey={task}"


def report_page(experiment: str, parent_run: str) -> str:
    """The end of the address at which MLflow shows a study's report."""
    return f"/#/experiments/{experiment}/runs/{parent_run}/artifacts/index.html?workflowType=machine_learning"


def _experiment_with_study(client: Any, identity: str) -> Any:
    """The experiment that has the study's runs, even if it was renamed."""
    for page in pages(client.search_experiments):
        experiments = {experiment.experiment_id: experiment for experiment in page}
        if experiments and (runs := client.search_runs(list(experiments), study_filter(identity), max_results=1)):
            return experiments[runs[0].info.experiment_id]
    return None
