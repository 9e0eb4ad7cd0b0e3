"""An exported model as MLflow's pyfunc. Models name this module as their loader, so it must stay where it is."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from replication.features.pipeline import DocumentClassifier


def labelled(model: DocumentClassifier, documents: Any) -> pd.DataFrame:
    """The label of each document and, if the classifier gives them, a probability for each class."""
    features = model.transform(documents)
    columns = {"predicted": model.labels[model.classifier.predict(features)]}
    if hasattr(model.classifier, "predict_proba"):
        probabilities = model.classifier.predict_proba(features).T
        columns |= {f"probability_{label}": own for label, own in zip(model.labels, probabilities, strict=True)}
    return pd.DataFrame(columns)


class Served:
    def __init__(self, model: DocumentClassifier) -> None:
        self.sklearn_model = model
        self.predict_proba = model.predict_proba

    def get_raw_model(self) -> DocumentClassifier:
        return self.sklearn_model

    def predict(self, data: Any, params: dict[str, Any] | None = None) -> Any:
        """The labels or, with the parameter `probabilities`, a table that also has those and the documents' ids."""
        model, data = self.sklearn_model, _as_table(data)
        names = [name for name in (model.layout_.get("id"), "id") if name in getattr(data, "columns", ())]
        has_ids = bool(names) and data.shape[1] > (model.width_ or 1)
        documents = data.drop(columns=names[0]) if has_ids else data
        if not (params or {}).get("probabilities"):
            return model.predict(documents)
        answers = labelled(model, documents)
        if len(answers.columns) == 1:
            raise ValueError("This model's classifier gives no probabilities.")
        if isinstance(data, pd.DataFrame | pd.Series):
            answers.index = data.index
        if has_ids:
            answers.insert(0, "id", data[names[0]].to_numpy())
        return answers


def _as_table(data: Any) -> Any:
    """MLflow's server passes named inputs as a dict of arrays, or as a list of dicts."""
    if isinstance(data, dict):
        return pd.DataFrame({name: np.atleast_1d(np.asarray(value, dtype=object)) for name, value in data.items()})
    if isinstance(data, list) and data and isinstance(data[0], dict):
        return pd.DataFrame(data)
    return data


def _load_pyfunc(path: str) -> Served:
    import mlflow.sklearn

    _check_inputs_ourselves()
    return Served(mlflow.sklearn.load_model(path))


@cache
def _check_inputs_ourselves() -> None:
    """Under a signature, MLflow would refuse a plain list of texts or rows and a sparse array, and would drop the ids.

    It has no switch for that, so its check is skipped for our models alone, which check their input themselves.
    """
    from mlflow import pyfunc

    enforce: Any = getattr(pyfunc, "_enforce_schema", None)

    def unless_ours(data: Any, *rest: Any, **named: Any) -> Any:
        is_ours = any(isinstance(argument, str) and argument == __name__ for argument in rest)  # the model's loader
        return data if is_ours else enforce(data, *rest, **named)

    if enforce:
        pyfunc._enforce_schema = unless_ours
