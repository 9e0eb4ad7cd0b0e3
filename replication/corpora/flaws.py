"""Refusing a corpus whose scores may be wrong, until a key says what is meant."""

from typing import Any

from replication.corpora.copies import SPLIT_COPIES
from replication.corpora.corpus import Corpus
from replication.corpora.formats.source import as_list
from replication.errors import WARNING, Flaw, InputError

_NAMES = ("label_copy", "one_class", "divided_groups", "special_label", "joined_labels", SPLIT_COPIES)


def accepted(value: Any) -> list[str]:
    """The names in dataset.accept."""
    names = as_list(value)
    if unknown := [name for name in names if name not in _NAMES]:
        raise InputError(f"dataset.accept takes one of {', '.join(_NAMES)}, or a list of them; got {unknown[0]!r}.")
    return names


def refusal(corpus: Corpus, accept: Any, needs_labels: bool) -> str | None:
    """Why a task may not score the corpus, and what to type."""
    flaws = [note for note in corpus.notes if isinstance(note, Flaw) and note.with_labels in (None, needs_labels)]
    flaws = [flaw for flaw in flaws if flaw.name not in accepted(accept)]
    texts = [f"{flaw.removeprefix(WARNING)} {flaw.remedy}" for flaw in flaws]
    return "\n".join(text[0].upper() + text[1:] for text in texts) or None
