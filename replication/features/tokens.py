"""Texts to tokens, and tokens to counts."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import regex
import snowballstemmer
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")


@dataclass
class Tokenizer:
    """Lower-cased matches of `pattern`, less English stop words unless kept, Porter-stemmed if asked.

    With `pair_unspaced`, scripts written without spaces give overlapping pairs of characters. A term enters
    the vocabulary when it occurs in `min_documents` of the documents that are fitted on.
    """

    pattern: str = r"[\p{L}\p{M}]{2,}"
    keep_stop_words: bool = False
    stem: bool = False
    pair_unspaced: bool = True
    min_documents: int = 1

    def __call__(self, text: str) -> list[str]:
        text, pairs = text.lower(), []
        if not text.isascii():
            text = unicodedata.normalize("NFC", text)
            if self.pair_unspaced:
                runs = _UNSPACED.findall(text)
                pairs = [run[i : i + 2] for run in runs for i in range(max(1, len(run) - 1))]
                text = _UNSPACED.sub(" ", text)
        words = _compiled(self.pattern).findall(text)
        if not self.keep_stop_words:
            words = [word for word in words if word not in ENGLISH_STOP_WORDS]
        return (list(map(_stemmer(), words)) if self.stem else words) + pairs


@dataclass
class CharacterGrams:
    """Runs of `shortest` to `longest` characters inside lower-cased words, which are padded with a space."""

    shortest: int = 2
    longest: int = 4
    min_documents: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.shortest <= self.longest:
            raise ValueError(f"shortest must be from 1 to longest; got {self.shortest} and {self.longest}.")

    def __call__(self, text: str) -> list[str]:
        words = [f" {word} " for word in unicodedata.normalize("NFC", text.lower()).split()]
        sizes = range(self.shortest, self.longest + 1)
        return [word[at : at + size] for word in words for size in sizes for at in range(len(word) - size + 1)]


def is_encoder(tokens: object) -> bool:
    """Whether a choice of `tokens` is a frozen encoder, and not a function from a text to its tokens."""
    return hasattr(tokens, "encode")


def count_terms(
    texts: Iterable[str], tokenizer: Callable[[str], list[str]], terms: list[str] | None = None
) -> tuple[sparse.csr_array, list[str]]:
    """The (documents, terms) counts and their terms: the given ones, or else all that occur, sorted."""
    counter = CountVectorizer(analyzer=tokenizer, vocabulary=terms, dtype=np.float64)
    counts = sparse.csr_array(counter.fit_transform(texts))
    counts.sort_indices()
    return counts, counter.get_feature_names_out().tolist()


def frequent_terms(counts: sparse.csr_array, min_documents: int) -> np.ndarray:
    """The columns that are non-zero in at least so many rows."""
    return np.flatnonzero(np.bincount(counts.indices, minlength=counts.shape[1]) >= min_documents)


_compiled = cache(regex.compile)


@cache
def _stemmer() -> Callable[[str], str]:
    return lru_cache(maxsize=2**18)(snowballstemmer.stemmer("porter").stemWord)
