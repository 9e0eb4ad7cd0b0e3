"""Keeping values from the environment out of an exported model, which reads them again when it is loaded."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from replication.errors import InputError
from replication.experiment.cell import Cell, flatten
from replication.features import environment
from replication.features.contents import change_texts
from replication.features.pipeline import DocumentTransformer

_PARTS = {
    "tokens": "tokenizer",
    "weighting": "weighting",
    "reducer": "reducer",
    "quantiser": "quantiser_",
    "classifier": "classifier",
}


@contextmanager
def without_environment(model: DocumentTransformer, cell: Cell) -> Iterator[None]:
    """Inside the block, the model has placeholders."""
    parts, names = [], set()
    for group, attribute in _PARTS.items():
        settings = getattr(cell, group).settings
        if environment.variables_in(settings):
            _conceal(getattr(model, attribute, None), settings)
            parts.append(attribute)
            names.update(environment.variables_in(settings))
    if parts:
        model.environment_ = {"parts": parts, "digests": {name: environment.values_digest([name]) for name in names}}
    try:
        yield
    finally:
        model.reveal_environment()


def check_concealed(stored: bytes, model: DocumentTransformer) -> None:
    """`stored` is the model in skops' format."""
    with zipfile.ZipFile(io.BytesIO(stored)) as archive:
        for name in model.environment_.get("digests", ()):
            value = os.environ[name]
            spellings = [value.encode(), value.encode("utf-32-le")]  # the second is NumPy's
            is_kept = any(spelling in archive.read(member) for member in archive.namelist() for spelling in spellings)
            if is_kept and len(value) >= environment.SHORTEST_TELLING:
                raise InputError(
                    f"This setting cannot be exported, because the model would hold the value of {name}. Keep it in a "
                    "plain attribute, or let the method read os.environ when it is called."
                )


def _conceal(part: object, settings: dict) -> None:
    names = environment.variables_in(settings)
    texts = [text for text in flatten(settings).values() if environment.variables_in(text)]
    placeholders = {environment.revealed(text): text for text in texts}
    change_texts(part, lambda text: placeholders.get(text) or environment.concealed(text, names))
