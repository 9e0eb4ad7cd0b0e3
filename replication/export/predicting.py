"""Labelling a user's file with an exported model."""

from collections.abc import Callable
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from replication.corpora.corpus import Layout
from replication.corpora.formats.matrix import aligned
from replication.corpora.formats.table import Keys, Numbers, some_lines
from replication.corpora.user_file import UserFile, check_keys
from replication.errors import InputError, cause_of
from replication.export.destination import UNFINISHED
from replication.features.pipeline import DocumentClassifier
from replication.tracking.library import mlflow_settings


def label_file(folder: Path, path: Path, keys: Keys, tell: Callable[[str], None]) -> pd.DataFrame:
    """A row for each row of the file. One without a text keeps its place, but gets no label."""
    model = _loaded(folder)
    layout = Layout(**model.layout_)
    file = UserFile(path, keys, like=layout, has_labels=False)
    check_keys(keys, [file])
    rows = file.read()
    for note in rows.notes:
        tell(note)
    if isinstance(rows.content, Numbers) != model.takes_matrix:
        wanted, found = ("a matrix", "texts") if model.takes_matrix else ("texts", "a matrix")
        raise InputError(f"The model takes {wanted}, and {path} was read as {found}. Check dataset.text=.")
    documents = _matrix(rows.content, path, model, layout) if isinstance(rows.content, Numbers) else rows.content
    answers = model.answers(documents, tell=tell)
    if (is_blank := answers["predicted"].isna()).all():
        raise InputError(f"No row of {path} has a text. Check dataset.text=.")
    doubtful = {"no text": is_blank, "no known term": ~is_blank & (answers.get("known_terms", 1) == 0)}
    kind = "Lines" if all(rows.places.lines) else "Files"
    for reason, applies in doubtful.items():
        if applies.any():
            tell(f"{kind} with {reason}: {some_lines(list(compress(rows.places.names(), applies)))}.")
    if not model.gives_probabilities:
        tell("This classifier gives no probabilities.")
    answers = answers.drop(columns="known_terms", errors="ignore")
    places = {"id": rows.cells.get("id"), "line": rows.places.lines if rows.places.are_in_one_file else None}
    return pd.DataFrame({name: column for name, column in places.items() if column}).join(answers)


def _loaded(folder: Path) -> DocumentClassifier:
    if (folder / UNFINISHED).exists():
        raise InputError(f"The export to {folder} has not finished. If it was stopped, run it again.")
    if not (found := [place for place in (folder / "model", folder) if (place / "MLmodel").is_file()]):
        raise InputError(f"{folder} holds no model. Name the folder that fuzzylash export wrote.")
    try:
        with mlflow_settings() as mlflow:
            model = mlflow.sklearn.load_model(found[0].resolve().as_uri())
    except Exception as error:  # it runs the user's code
        advice = f"Check that it was copied whole, and install {found[0] / 'requirements.txt'}."
        raise InputError(f"{found[0]} does not load ({cause_of(error)}). {advice}") from error
    if not isinstance(model, DocumentClassifier):
        raise InputError(f"{found[0]} is not a model of fuzzylash export.")
    return model


def _matrix(numbers: Numbers, path: Path, model: DocumentClassifier, layout: Layout) -> Any:
    if numbers.is_open_ended and layout.first_index is None:
        if not numbers.values[:, :1].nnz:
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
