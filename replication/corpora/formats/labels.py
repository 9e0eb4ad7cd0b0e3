"""Users' labels: normalising their spelling, refusing near-duplicates, and handling several labels in a row."""

import re
import shlex
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from replication.corpora.corpus import UNLABELLED, encode_labels, listing
from replication.corpora.formats.cells import Nested, as_text
from replication.errors import Flaw, InputError
from replication.wording import counted

MAX_CLASSES = 1000
_PLACEHOLDERS: set[str | float] = {"?", "unsup", "unlabeled", "unlabelled", -100}
_SEPARATORS = ("#", "|", ";", ",", "+", "/", " ")
_NAMED_SEPARATORS = {"space": " ", "comma": ",", "semicolon": ";"}


def normalised(label: object) -> str:
    """Remove stray spaces and invisible characters. Write a whole number without a + or a .0 ending."""
    text = " ".join(re.sub("[\ufeff\u200b]", "", unicodedata.normalize("NFC", str(label))).split())
    whole = re.fullmatch(r"\+?(-?\d+)(?:\.0*|,00?)?", text)
    return whole[1] if whole else text


def encode_users_labels(labels: Sequence[str], positive: object, notes: list[str]) -> tuple[np.ndarray, list[str]]:
    """An empty label gives UNLABELLED."""
    y, classes, given = np.full(len(labels), UNLABELLED, np.int32), list[str](), list(filter(None, labels))
    if given:
        y[list(map(bool, labels))], classes = _encoded(given, positive, notes)
    return y, classes


def _encoded(labels: Sequence[str], positive: object, notes: list[str]) -> tuple[np.ndarray, list[str]]:
    chosen = find_positive(labels, positive)
    if chosen is None and (count := len(set(labels))) > MAX_CLASSES:
        raise InputError(
            f"There are {count:,} classes; the limit is {MAX_CLASSES:,}. Check dataset.label=, or "
            "set dataset.label_separator= if a row has several labels."
        )
    y, classes = encode_labels(labels, chosen)
    for label, size in _special_labels(labels).items():
        if label != chosen:
            note = f"the label {label} ({size:,} of {len(labels):,} documents) often means that there is no label."
            remedy = f"If so, set {shlex.quote(f'dataset.unlabelled={label}')}."
            notes.append(Flaw.of_labels("special_label", note, remedy, "it is a class"))
    if len(classes) == 2 and chosen is None:
        notes.append(f"F1 is computed for the class {classes[1]!r}. To choose the other, set dataset.positive=.")
    return y, classes


def find_positive(labels: Iterable[str], positive: object) -> str | None:
    """The label that dataset.positive names, as the file spells it. Nearly identical labels are refused."""
    spellings = defaultdict(list)
    for label in sorted(set(labels)):
        spellings[_comparable(label)].append(label)
    for alike in spellings.values():
        if len(alike) > 1:
            raise InputError(
                f"The labels {listing(alike)} differ only in case, a full stop or the form of a character or number. "
                "Spell them alike if they are one class, or rename one if they are not."
            )
    if positive is None or (positive == "null" and positive not in spellings):
        return None
    if (wanted := _comparable(normalised(positive))) in spellings:
        return spellings[wanted][0]
    if isinstance(positive, int | float):  # Hydra has read 1e3 or 1_0 as a number
        for [label] in spellings.values():
            with suppress(ValueError):
                if float(label) == positive:
                    return label
    return normalised(positive)


def encode_groups(names: Sequence[str]) -> np.ndarray:
    """A row without a group is a group of its own."""
    codes: dict[object, int] = {}
    return np.array([codes.setdefault(normalised(name) or row, len(codes)) for row, name in enumerate(names)])


def are_empty(cells: Sequence[str]) -> np.ndarray:
    return ~np.fromiter(map(bool, cells), bool, len(cells))


def without_placeholder(labels: list[str], placeholder: object) -> list[str]:
    """With "" for the label that dataset.unlabelled names."""
    if placeholder is None:
        return labels
    unwanted = _comparable(normalised(placeholder))
    matching = {label for label in set(labels) if _comparable(label) == unwanted}
    return ["" if label in matching else label for label in labels]


def _special_labels(labels: Sequence[str]) -> dict[str, int]:
    """The usual marks for "no label", with their counts. -1 is no such mark beside 1 alone, or beside -2."""
    sizes = Counter(labels)
    values = {_comparable(label) for label in sizes}
    marks = _PLACEHOLDERS if values == {-1, 1} or -2 in values else {*_PLACEHOLDERS, -1}
    return {label: size for label, size in sizes.items() if _comparable(label) in marks}


def _comparable(label: str) -> str | float:
    label = unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
    return float(label) if re.fullmatch(r"-?\d{1,12}(\.\d+)?", label) else label


def one_label_each(cells: Sequence[str], separator: object, positive: object, notes: list[str]) -> list[str]:
    """If some rows have several labels, every row becomes "POSITIVE" or "not POSITIVE". "" is a missing label."""
    if separator is not None:
        separator = _NAMED_SEPARATORS.get(str(separator), str(separator))
    if separator == "":
        raise InputError("dataset.label_separator is empty.")
    labels_of = {cell: _labels(cell, separator) for cell in set(cells)}
    several = sum(len(labels_of[cell]) > 1 for cell in cells)
    if not several:
        if separator is None and (
            warning := _joined_warning({cell for cell in labels_of if not isinstance(cell, Nested)})
        ):
            notes.append(warning)
        return [labels_of[cell][0] if labels_of[cell] else "" for cell in cells]
    everything = sorted({label for own in labels_of.values() for label in own})
    if (chosen := find_positive(everything, positive)) not in everything:
        raise InputError(
            f"There are several labels in {counted(several, 'row')}. Set one against the rest with dataset.positive=. "
            f"The labels are {listing(everything, 40)}."
        )
    # An empty list means that no label applies. An empty cell means that the labels are unknown.
    return [str(chosen) if chosen in labels_of[cell] else f"not {chosen}" if cell else "" for cell in cells]


def _labels(cell: str, separator: object) -> list[str]:
    if isinstance(cell, Nested):
        items = as_text(cell.value)
    elif separator is None:
        items = [cell]
    elif cell[:1] + cell[-1:] in ("[]", "()", "{}"):  # a list, a tuple or a set, as pandas writes it into a CSV file
        items = [item.strip().strip("'\",") for item in cell[1:-1].split(str(separator))]
    else:
        items = cell.split(str(separator))
    return list(dict.fromkeys(filter(None, map(normalised, items))))


def _joined_warning(labels: set[str]) -> str | None:
    """A label looks joined if its parts are labels too, or occur in another order."""
    for separator in _SEPARATORS:
        parts_of = {
            label: frozenset(part.strip(" []()'\"{}") for part in label.split(separator)) - {""} for label in labels
        }
        alone = {part for parts in parts_of.values() if len(parts) == 1 for part in parts}
        joined = {label: parts for label, parts in sorted(parts_of.items()) if len(parts) > 1}
        needed = all if separator == " " else any  # "very good" is one label, although "good" is a label
        suspects = [label for label, parts in joined.items() if needed(part in alone for part in parts)]
        if suspects or len(set(joined.values())) < len(joined):
            name = next((name for name, mark in _NAMED_SEPARATORS.items() if mark == separator), f"'{separator}'")
            note = f"{listing(suspects or list(joined), 3)} may be lists of labels."
            remedy = f'For one label against the rest: "dataset.label_separator={name}" dataset.positive=LABEL.'
            return Flaw.of_labels("joined_labels", note, remedy, "each is one class")
    return None
