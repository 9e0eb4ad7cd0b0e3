"""Sentence embeddings, as a frozen encoder."""

from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np


@dataclass
class SentenceEncoder:
    """A model of sentence-transformers, by its name on the Hugging Face Hub or its folder. It holds only that name."""

    model: str
    revision: str | None = None
    prefix: str = ""  # put before each text, for models that expect one

    def __post_init__(self) -> None:
        if find_spec("sentence_transformers") is None:
            raise ImportError(
                "Sentence embeddings need the extra. In the checkout: pip install '.[embeddings]'; "
                "anywhere: pip install sentence-transformers"
            )

    def encode(self, texts: list[str]) -> np.ndarray:
        """A row for each text. The model reads only as much of a long text as it was made for."""
        prefixed = [self.prefix + text for text in texts]
        return _loaded(self.model, self.revision).encode(prefixed, show_progress_bar=False)


@lru_cache(maxsize=1)
def _loaded(model: str, revision: str | None) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(model, revision=revision)
