"""An exported model as MLflow's pyfunc. Models name this module as their loader, so it must stay where it is."""

from typing import Any

import numpy as np
import pandas as pd

from replication.features.pipeline import DocumentClassifier, DocumentTransformer, as_features

OF_VECTORS, OF_LABELS = ("features", "queries", "codes"), ("probabilities", "known_terms")  # parameters of a request


class Served:
    def __init__(self, model: DocumentTransformer) -> None:
        self.sklearn_model = model
        if isinstance(model, DocumentClassifier):
            self.predict_proba = model.predict_proba

    def get_raw_model(self) -> DocumentTransformer:
        return self.sklearn_model

    def predict(self, data: Any, params: dict[str, Any] | None = None) -> Any:
        """The labels, or the features if the model has no classifier.

        With the parameter `features`, `queries` or `codes`, a matrix of those. With `probabilities` or `known_terms`, a
        table of those, the labels and the ids.
        """
        model, data = self.sklearn_model, self._as_table(data)
        asked = {name for name in (*OF_VECTORS, *OF_LABELS) if (params or {}).get(name)}
        id_column = self._id_column(data)
        # A model that knows its text column finds it by name. Without the ids, it would take any other lone column.
        documents = data if id_column is None or model.layout_.get("text") else data.drop(columns=id_column)
        if asked & set(OF_VECTORS) or not isinstance(model, DocumentClassifier):
            return self._vectors(documents, asked)
        probabilities, known_terms = (name in asked for name in OF_LABELS)
        if probabilities and not model.gives_probabilities:
            raise ValueError("This model's classifier gives no probabilities.")
        if known_terms and not model.has_terms:
            raise ValueError("This model has no vocabulary, so it cannot count known terms.")
        if not (probabilities or known_terms):
            return model.predict(documents)
        answers = model.answers(documents, probabilities)
        if not known_terms:
            answers = answers.drop(columns="known_terms", errors="ignore")
        if id_column is not None:
            ids = data[id_column].reset_index(drop=True)
            if ids.isna().any():  # then pandas has turned 7 into 7.0, and null into NaN
                ids = ids.convert_dtypes().astype(object).where(ids.notna(), None)
            answers.insert(0, "id", ids)
        return answers.set_axis(data.index) if isinstance(data, pd.DataFrame | pd.Series) else answers

    def _vectors(self, documents: Any, asked: set[str]) -> np.ndarray:
        if asked & set(OF_LABELS) or ("codes" in asked and len(asked) > 1):
            raise ValueError(f"One request cannot return {' and '.join(sorted(asked))}. Ask for them separately.")
        if "codes" in asked and self.sklearn_model.quantiser_ is None:
            raise ValueError("This model has no quantiser, so it gives features and no codes.")
        features = self.sklearn_model.transform(documents, queries="queries" in asked)
        return self.sklearn_model.to_codes(features) if "codes" in asked else as_features(features, dense=True)

    def _id_column(self, data: Any) -> str | None:
        if not isinstance(data, pd.DataFrame) or data.shape[1] == (self.sklearn_model.width_ or 1):
            return None
        layout = self.sklearn_model.layout_
        content = {*(layout.get("features") or ()), *(layout.get("text") or ())}
        return next((name for name in (layout.get("id"), "id") if name in data and name not in content), None)

    def _as_table(self, data: Any) -> Any:
        """MLflow's server passes named inputs as a dict or a list of dicts, and wraps each value in an array."""
        if isinstance(data, list) and data and isinstance(data[0], dict):
            return pd.DataFrame([{name: _unwrapped(cell) for name, cell in row.items()} for row in data], dtype=object)
        if isinstance(data, dict):
            columns = {name: cells if np.ndim(cells) else [cells] for name, cells in data.items()}
            return pd.DataFrame({name: list(map(_unwrapped, cells)) for name, cells in columns.items()}, dtype=object)
        if isinstance(data, np.ndarray) and data.ndim < 2 and not self.sklearn_model.takes_matrix:
            return pd.DataFrame({"text": np.atleast_1d(data)})  # in a table, a number counts as a text
        return data


def _unwrapped(cell: Any) -> Any:
    return cell.tolist() if isinstance(cell, np.ndarray | np.generic) else cell


def _load_pyfunc(path: str) -> Served:
    import mlflow.sklearn

    return Served(mlflow.sklearn.load_model(path))
