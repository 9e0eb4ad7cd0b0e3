"""Users' labels: one spelling for each, and no guess where two might be the same."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from replication.corpora.corpus import encode_labels, listing
from replication.errors import InputError

MAX_CLASSES = 1000


def tidy(label: object) -> str:
    """Without stray spaces and invisible marks; a whole number loses its + and its .0"""
    text = " ".join(re.sub("[\ufeff\u200b]", "", unicodedata.normalize("NFC", str(label))).split())
    whole = re.fullmatch(r"\+?(-?\d+)(?:\.0*|,00?)?", text)
    return whole[1] if whole else text


def encode_users_labels(labels: Sequence[str], positive: object, notes: list[str]) -> tuple[np.ndarray, list[str]]:
    spellings = defaultdict(list)
    for label in sorted(set(labels)):
        spellings[_loosely(label)].append(label)
    for alike in spellings.values():
        if len(alike) > 1:
            raise InputError(
                f"The labels {listing(alike)} differ only in case, a full stop or how they are typed. "
                "Spell them alike if they are one class, or rename one if they are not."
            )
    if positive is None and len(spellings) > MAX_CLASSES:
        raise InputError(f"There are {len(spellings):,} classes; the limit is {MAX_CLASSES:,}. Check dataset.label=.")
    chosen = None if positive is None else spellings.get(_loosely(tidy(positive)), [tidy(positive)])[0]
    y, classes = encode_labels(labels, chosen)
    if len(classes) == 2 and positive is None:
        notes.append(f"F1 is that of the class {classes[1]!r}; dataset.positive= chooses the other.")
    return y, classes


def encode_groups(names: Sequence[str]) -> np.ndarray:
    """A row without a group is a group of its own."""
    codes: dict[object, int] = {}
    return np.array([codes.setdefault(tidy(name) or row, len(codes)) for row, name in enumerate(names)])


def complete_rows(values: dict[str, list[str]], lines: Sequence[int], notes: list[str]) -> list[int]:
    """The rows that have a value in every role. A note names the `lines` of the others."""
    kept = list(range(len(lines)))
    for role, cells in values.items():
        if lacking := [lines[i] for i in kept if not cells[i]]:
            shown = ", ".join(map(str, lacking[:5]))
            if len(lacking) > 5:
                shown += ", …"
            notes.append(f"Left out {len(lacking):,} row(s) without a {role}: {shown}.")
            kept = [i for i in kept if cells[i]]
    if not kept:
        raise InputError(f"No row has a {' and a '.join(values)}. Check dataset.text= and dataset.label=.")
    return kept


def _loosely(label: str) -> str | float:
    label = unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
    return float(label) if re.fullmatch(r"-?\d{1,12}(\.\d+)?", label) else label
