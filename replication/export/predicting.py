"""Loading an exported model, reading a user's file for it, and labelling that file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from replication.corpora.corpus import Layout
from replication.corpora.formats.matrix import Numbers, aligned
from replication.corpora.formats.source import Keys, Source
from replication.corpora.rows import Rows
from replication.corpora.user_files import read_rows
from replication.errors import InputError, cause_of
from replication.export.destination import UNFINISHED
from replication.features.environment import UnsetVariableError
from replication.features.pipeline import DocumentClassifier, DocumentTransformer
from replication.tracking.library import mlflow_settings
from replication.wording import some_lines


def label_file(folder: Path, path: Path, keys: Keys, tell: Callable[[str], None]) -> pd.DataFrame:
    """A row for each row of the file. One without a text keeps its place, but gets no label."""
    if not isinstance(model := loaded_model(folder), DocumentClassifier):
        raise InputError(
            f"The model in {folder} has no classifier. For its codes or features, use fuzzylash transform."
        )
    rows, documents = read_for(model, path, keys, tell)
    if model.takes_matrix and rows.missing.any():
        raise InputError(f"{path} has no vector in these rows: {missing_lines(rows)}. Fill them in or remove them.")
    answers = model.answers(documents, tell=tell)
    if rows.missing.all():
        raise InputError(f"No row of {path} has a text. Check dataset.text=.")
    doubtful = {"no text": rows.missing, "no known term": ~rows.missing & answers["predicted"].isna()}
    kind = "Lines" if all(rows.places.lines) else "Files"
    for reason, applies in doubtful.items():
        if applies.any():
            tell(f"{kind} with {reason}: {some_lines(rows.names_of(np.asarray(applies)))}.")
    if not model.gives_probabilities:
        tell("This classifier gives no probabilities.")
    answers = answers.drop(columns="known_terms", errors="ignore")
    places = {"id": rows.cells.get("id"), "line": rows.places.lines if rows.places.are_in_one_file else None}
    return pd.DataFrame({name: column for name, column in places.items() if column}).join(answers)


def read_for(model: DocumentTransformer, path: Path, keys: Keys, tell: Callable[[str], None]) -> tuple[Rows, Any]:
    """The file as it was read, and its documents as the model takes them."""
    layout = Layout(**model.layout_)
    is_for_search = model.reads_titles_ and keys.text is None
    like = Layout() if is_for_search and not model.takes_matrix else layout
    rows = read_rows(Source(path, keys, is_for_search=is_for_search, like=like))
    for note in rows.notes:
        tell(note)
    if isinstance(rows.content, Numbers) != model.takes_matrix:
        wanted, found = ("a matrix", "texts") if model.takes_matrix else ("texts", "a matrix")
        key = "vectors" if model.takes_matrix else "text"
        raise InputError(f"The model takes {wanted}, and {path} was read as {found}. Check dataset.{key}=.")
    return rows, _matrix(rows.content, path, model, layout) if isinstance(rows.content, Numbers) else rows.content


def missing_lines(rows: Rows) -> str:
    return some_lines(rows.names_of(rows.missing))


def loaded_model(folder: Path) -> DocumentTransformer:
    if (folder / UNFINISHED).exists():
        raise InputError(f"The export to {folder} has not finished. If it was stopped, run it again.")
    if not (found := [place for place in (folder / "model", folder) if (place / "MLmodel").is_file()]):
        raise InputError(f"{folder} holds no model. Name the folder that fuzzylash export wrote.")
    try:
        with mlflow_settings() as mlflow:
            model = mlflow.sklearn.load_model(found[0].resolve().as_uri())
    except UnsetVariableError:
        raise
    except Exception as error:  # it runs the user's code
        advice = f"Check that it was copied whole, and install {found[0] / 'requirements.txt'}."
        raise InputError(f"{found[0]} does not load ({cause_of(error)}). {advice}") from error
    if not isinstance(model, DocumentTransformer):
        raise InputError(f"{found[0]} is not a model of fuzzylash export.")
    return model


def _matrix(numbers: Numbers, path: Path, model: DocumentTransformer, layout: Layout) -> Any:
    if numbers.is_open_ended and layout.first_index is None:
        if not sparse.csr_array(numbers.values[:, :1]).nnz:
            raise InputError(
                f"{path} does not show whether its columns count from 0 or from 1, and the model does not say. "
                "Save the matrix as .npz or .mtx."
            )
        layout.first_index = 0
    if model.width_ is not None:
        return aligned(numbers, path, layout, model.width_)
    assert model.vocabulary is not None  # a model of the first release knows only the columns that it uses
    least = int(model.vocabulary.max()) + 1
    return aligned(numbers, path, layout, max(least, numbers.values.shape[1]))
