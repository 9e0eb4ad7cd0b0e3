"""Users' labels: one spelling for each, and no guess where two might be the same."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from replication.corpora.corpus import encode_labels, listing
from replication.corpora.formats.table import as_number, is_number, some_lines
from replication.errors import WARNING, InputError

MAX_CLASSES = 1000


def tidy(label: object) -> str:
    """Without stray spaces and invisible marks; a whole number loses its + and its .0"""
    text = " ".join(re.sub("[\ufeff\u200b]", "", unicodedata.normalize("NFC", str(label))).split())
    whole = re.fullmatch(r"\+?(-?\d+)(?:\.0*|,00?)?", text)
    return whole[1] if whole else text


def encode_users_labels(labels: Sequence[str], positive: object, notes: list[str]) -> tuple[np.ndarray, list[str]]:
    chosen = label_meant(labels, positive)
    if chosen is None and (count := len(set(labels))) > MAX_CLASSES:
        raise InputError(
            f"There are {count:,} classes; the limit is {MAX_CLASSES:,}. Check dataset.label=, or "
            "set dataset.label_separator= if a row has several labels."
        )
    y, classes = encode_labels(labels, chosen)
    if unlabelled := _count_unlabelled(labels):
        notes.append(
            f"{WARNING}the label -1 ({unlabelled:,} of {len(labels):,} documents) counts as a class. If it means "
            '"unlabelled", as in scikit-learn, remove those documents or leave their labels empty.'
        )
    if len(classes) == 2 and chosen is None:
        notes.append(f"F1 is that of the class {classes[1]!r}; dataset.positive= chooses the other.")
    return y, classes


def label_meant(labels: Iterable[str], positive: object) -> str | None:
    """The label that dataset.positive names, as the file spells it. Labels that are spelt nearly alike are refused."""
    spellings = defaultdict(list)
    for label in sorted(set(labels)):
        spellings[_loosely(label)].append(label)
    for alike in spellings.values():
        if len(alike) > 1:
            raise InputError(
                f"The labels {listing(alike)} differ only in case, a full stop or how they are typed. "
                "Spell them alike if they are one class, or rename one if they are not."
            )
    if positive is None or (positive == "null" and positive not in spellings):
        return None
    if (wanted := _loosely(tidy(positive))) in spellings:
        return spellings[wanted][0]
    if isinstance(positive, int | float):  # Hydra has read 1e3 or 1_0 as a number
        for [label] in spellings.values():
            with suppress(ValueError):
                if float(label) == positive:
                    return label
    return tidy(positive)


def encode_groups(names: Sequence[str]) -> np.ndarray:
    """A row without a group is a group of its own."""
    codes: dict[object, int] = {}
    return np.array([codes.setdefault(tidy(name) or row, len(codes)) for row, name in enumerate(names)])


def complete_rows(values: dict[str, list[str]], lines: Sequence[object], notes: list[str]) -> list[int]:
    """The rows that have a value in every role. A note names the `lines` of the others."""
    kept = list(range(len(lines)))
    for role, cells in values.items():
        if lacking := [lines[i] for i in kept if not cells[i]]:
            notes.append(f"Left out {len(lacking):,} row(s) without a {role}: {some_lines(lacking)}.")
            kept = [i for i in kept if cells[i]]
    if not kept:
        raise InputError(f"No row has a {' and a '.join(values)}. Check dataset.text= and dataset.label=.")
    return kept


def _count_unlabelled(labels: Sequence[str]) -> int:
    """The labels -1, unless they belong to a scale: -1 and 1 alone, or a minority among -1, 0, 1 or beside -2."""
    sizes = {as_number(label) if is_number(label) else label: size for label, size in Counter(labels).items()}
    is_scale = set(sizes) == {-1, 0, 1} or -2 in sizes
    return 0 if set(sizes) == {-1, 1} or (is_scale and sizes.get(-1, 0) <= len(labels) / 2) else sizes.get(-1, 0)


def _loosely(label: str) -> str | float:
    label = unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
    return float(label) if re.fullmatch(r"-?\d{1,12}(\.\d+)?", label) else label
