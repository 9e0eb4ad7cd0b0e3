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
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0"), False),
}
_FILLERS = {"is", "in", "for", "use", "used", "set", "data", "split", "mask", "flag"}


def part_named(name: str) -> str | None:
    """The part that a name such as test, 20news-bydate-train or TestSet means. None if it names none, or two."""
    found = {_PARTS[word] for word in _words(name) if word in _PARTS}
    return found.pop() if len(found) == 1 else None


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", name)]


def part_if_true(heading: str, cells: Iterable[str]) -> str | None:
    """For a true/false column with a name such as training or is_test: the part that true stands for."""
    return part_named(heading) if set(_words(heading)) <= {*_PARTS, *_FILLERS} and _are_truths(cells) else None


def _are_truths(cells: Iterable[str]) -> bool:
    return {_TRUTHS.get(cell.lower().removesuffix(".0")) for cell in set(cells)} == {True, False}


def as_parts(heading: str, cells: list[str], notes: list[str]) -> list[str]:
    """The cells of a split's column, with train and test in place of true and false if its name says which is which."""
    if (part := part_if_true(heading, cells)) is None:
        return cells
    notes.append(f"The rows where {heading!r} is {'false' if part == TRAIN else 'true'} are the test set.")
    return [TRAIN if _TRUTHS[cell.lower().removesuffix(".0")] == (part == TRAIN) else TEST for cell in cells]


def are_parts(names: Iterable[str]) -> bool:
    """Whether they name a training part and a test part, perhaps a validation part, and nothing else."""
    parts = [part_named(name) for name in set(names)]
    return len(set(parts)) == len(parts) and {TRAIN, TEST} <= set(parts) and None not in parts


def split_masks(names: Sequence[str], key: str) -> tuple[np.ndarray, np.ndarray | None]:
    """Which documents are in the test set, and which in the validation set if there is one."""
    part_of = {name: part_named(name) for name in set(names)}
    if None in part_of.values() or not {TRAIN, TEST} <= set(part_of.values()):
        advice = " For true and false, name the column is_train or is_test." if _are_truths(part_of) else ""
        raise InputError(
            f'{key} must say "train" or "test" (or "validation") for each document, and both must occur. '
            f"It has {listing(sorted(part_of))}.{advice}"
        )
    parts = np.array([part_of[name] for name in names])
    return parts == TEST, parts == VALIDATION if VALIDATION in parts else None
