"""The names that people give to the parts of a split."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from replication.corpora.corpus import listing
from replication.errors import InputError

TRAIN, VALIDATION, TEST = "train", "validation", "test"
_PARTS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), VALIDATION),
    **dict.fromkeys(("test", "testing"), TEST),
}


def part_named(name: str) -> str | None:
    """The part that a name such as test, 20news-bydate-train or TestSet means. None if it names none, or two."""
    found = {_PARTS[word] for word in map(str.lower, re.findall("[A-Z]?[a-z]+|[A-Z]+", name)) if word in _PARTS}
    return found.pop() if len(found) == 1 else None


def are_parts(names: Iterable[str]) -> bool:
    """Whether they name a training part and a test part, perhaps a validation part, and nothing else."""
    parts = [part_named(name) for name in set(names)]
    return len(set(parts)) == len(parts) and {TRAIN, TEST} <= set(parts) and None not in parts


def split_masks(names: Sequence[str], key: str) -> tuple[np.ndarray, np.ndarray | None]:
    """Which documents are in the test set, and which in the validation set if there is one."""
    part_of = {name: part_named(name) for name in set(names)}
    if None in part_of.values() or not {TRAIN, TEST} <= set(part_of.values()):
        raise InputError(
            f'{key} must say "train" or "test" (or "validation") for each document, and both must occur. '
            f"It has {listing(sorted(part_of))}."
        )
    parts = np.array([part_of[name] for name in names])
    return parts == TEST, parts == VALIDATION if VALIDATION in parts else None
