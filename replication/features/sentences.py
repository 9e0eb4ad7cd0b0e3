"""Sentence embeddings from a pretrained model."""

import os
import re
import tempfile
from contextlib import ExitStack, chdir
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np


@dataclass
class SentenceEncoder:
    """A model of sentence-transformers, given as a folder or else as a name on the Hugging Face Hub."""

    model: str
    revision: str | None = None
    prefix: str = ""  # put before each text, for models that expect one
    from_hub: bool = False  # ignore a folder that has the model's name
    query_prefix: str | None = None  # in place of `prefix`, before a query of a search

    def __post_init__(self) -> None:
        if not is_installed():
            raise ImportError(
                "Sentence embeddings need the extra. In the checkout: pip install '.[embeddings]'; "
                "anywhere: pip install sentence-transformers"
            )

    def encode(self, texts: list[str]) -> np.ndarray:
        """A row for each text. The model reads only as much of a long text as it was made for."""
        return self._encoded(texts, self.prefix)

    def encode_queries(self, texts: list[str]) -> np.ndarray:
        return self._encoded(texts, self.prefix if self.query_prefix is None else self.query_prefix)

    def _encoded(self, texts: list[str], prefix: str) -> np.ndarray:
        if self.from_hub or not Path(self.model).is_dir():
            model = _from_hub(*hub_commit(self.model, self.revision))
        else:
            folder = Path(self.model).absolute()
            model = _from_folder(folder, tuple((file, file.stat().st_ctime_ns) for file in files_in(folder)))
        return model.encode([prefix + text for text in texts], show_progress_bar=False)


def is_installed() -> bool:
    return find_spec("sentence_transformers") is not None


@cache  # so that a process encodes with the commit that it recorded, even if the branch moves
def hub_commit(model: str, revision: str | None) -> tuple[str, str]:
    """The model's full name and its commit. Without a network, the commit is the one in the Hub's local cache."""
    if revision and re.fullmatch("[0-9a-f]{40}", revision):
        return model, revision
    from huggingface_hub import resolve_revision

    errors, cache_dir = [], os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    # sentence-transformers lets users leave out its own name.
    for name in [model] if "/" in model else [f"sentence-transformers/{model}", model]:
        try:
            return name, resolve_revision(name, revision=revision, cache_dir=cache_dir).resolved
        except Exception as error:  # the client's errors have no common base class
            errors.append(error)
    raise LookupError(f"{model} is not a folder in {Path.cwd()}, and was not found on the Hub: {errors[0]}")


def files_in(path: Path) -> list[Path]:
    """The file itself, or all files below a folder. Hidden ones, such as those of git, are not part of a model."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith((".", "__pycache__")))
    return [file for entry in entries for file in files_in(entry)]


@lru_cache(maxsize=1)
def _from_folder(folder: Path, last_changes: object) -> Any:
    """`last_changes` makes an edited model load again."""
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(folder))


@lru_cache(maxsize=1)
def _from_hub(model: str, commit: str) -> Any:
    from sentence_transformers import SentenceTransformer

    with ExitStack() as stack:
        if Path(model).exists():  # the library would load that instead, and has no option to prevent it
            stack.enter_context(chdir(stack.enter_context(tempfile.TemporaryDirectory())))
        return SentenceTransformer(model, revision=commit)
