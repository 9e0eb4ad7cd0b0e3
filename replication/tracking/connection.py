"""Opening MLflow, on a server or in a study's folder, and finding the experiment."""

import json
import re
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from replication.tracking import database
from replication.tracking.library import import_mlflow

EXPERIMENT = "fuzzylash"
STUDY_TAG = "fuzzylash.study"
VIEW = "cells"
# The cells alone, since MLflow folds them away under their parent: the best first, with their scores beside them.
_VIEW_STATE = {
    "searchFilter": "metrics.f1 >= 0",
    "orderByKey": "metrics.`f1`",
    "orderByAsc": False,
    "selectedColumns": [
        *("attributes.`Duration`", "metrics.`f1`", "metrics.`accuracy`"),
        *(f"params.`{name}`" for name in ("dataset", "reducer", "dim", "classifier", "seed")),
    ],
}
_TAGS = {
    "mlflow.experimentKind": "custom_model_development",  # or MLflow's pages open on traces of language models
    f"mlflow.sharedViewState.{VIEW}": json.dumps(_VIEW_STATE),
}
_PAUSES = (1, 2, 4, 8, 15, 30)  # seconds
_TOO_MANY_REQUESTS = re.compile(r"\b429 (error|Client Error|!=)|REQUEST_LIMIT_EXCEEDED|RESOURCE_EXHAUSTED")


@dataclass(frozen=True)
class Destination:
    uri: str | None = None  # None for the study's own store
    experiment: str | None = None  # None for the one that holds the study, or else ours


class _PatientClient:
    """Repeats a call that the server turned away for now. It was not carried out, so nothing is made twice."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def __getattr__(self, name: str) -> Any:
        return partial(self._call, getattr(self._client, name))

    @staticmethod
    def _call(method: Any, *arguments: Any, **keywords: Any) -> Any:
        for pause in _PAUSES:
            try:
                return method(*arguments, **keywords)
            except Exception as error:
                if not _TOO_MANY_REQUESTS.search(str(error)):
                    raise
            time.sleep(pause)
        return method(*arguments, **keywords)


def connect(folder: Path, destination: Destination, identity: str) -> tuple[Any, str]:
    """A client, and the experiment's id. The caller holds the study's MLflow lock."""
    if destination.uri:
        client: Any = _PatientClient(import_mlflow().MlflowClient(destination.uri))
    else:
        database.prepare(folder)
        client = import_mlflow().MlflowClient(database.local_uri(folder))
        database.release(client)
    name = destination.experiment or EXPERIMENT
    holder = None if destination.experiment else _holding(client, identity)
    experiment = holder or client.get_experiment_by_name(name)
    if experiment is None:
        location = None if destination.uri else database.artifacts_uri(folder)
        return client, client.create_experiment(name, location, _TAGS)
    if experiment.lifecycle_stage == "deleted":  # it keeps its name, so no other can take its place
        client.restore_experiment(experiment.experiment_id)
    for key in _TAGS.keys() - experiment.tags.keys() if destination.uri is None else ():
        client.set_experiment_tag(experiment.experiment_id, key, _TAGS[key])
    return client, experiment.experiment_id


def page_of(experiment: str) -> str:
    """The end of the address at which MLflow shows the cells."""
    return f"/#/experiments/{experiment}/runs?workflowType=machine_learning&viewStateShareKey={VIEW}"


def _holding(client: Any, identity: str) -> Any:
    """The experiment that has the study's runs, under whatever name."""
    experiments = {experiment.experiment_id: experiment for experiment in client.search_experiments()}
    if not experiments:
        return None
    runs = client.search_runs(list(experiments), f"tags.`{STUDY_TAG}` = '{identity}'", max_results=1)
    return experiments[runs[0].info.experiment_id] if runs else None
