"""Rows that have several labels, as a list or joined by a separator."""

from collections.abc import Sequence

from replication.corpora.corpus import listing
from replication.corpora.formats.labels import label_meant, tidy
from replication.corpora.formats.table import Nested, as_text
from replication.errors import InputError

_SEPARATORS = ("#", "|", ";", ",", "+", "/", " ")
_NAMED_SEPARATORS = {"space": " ", "comma": ",", "semicolon": ";"}


def one_label_each(cells: Sequence[str], separator: object, positive: object, notes: list[str]) -> list[str]:
    """Where rows have several, each gets the positive label or its opposite. "" is a missing label."""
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
    if (chosen := label_meant(everything, positive)) not in everything:
        raise InputError(
            f"{several:,} row(s) have several labels. Set one against the rest with dataset.positive=. "
            f"The labels are {listing(everything, 40)}."
        )
    # An empty list says that no label applies, and an empty cell says nothing.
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
    return list(dict.fromkeys(filter(None, map(tidy, items))))


def _joined_warning(labels: set[str]) -> str | None:
    """A label looks joined if its parts are labels too, or occur in another order."""
    for separator in _SEPARATORS:
        parts_of = {
            label: frozenset(part.strip(" []()'\"{}") for part in label.split(separator)) - {""} for label in labels
        }
        alone = {part for parts in parts_of.values() if len(parts) == 1 for part in parts}
        joined = {label: parts for label, parts in sorted(parts_of.items()) if len(parts) > 1}
        needed = all if separator == " " else any  # "very good" is no list, although "good" is a label
        suspects = [label for label, parts in joined.items() if needed(part in alone for part in parts)]
        if suspects or len(set(joined.values())) < len(joined):
            name = next((name for name, mark in _NAMED_SEPARATORS.items() if mark == separator), f"'{separator}'")
            return (
                f"Warning: {listing(suspects or list(joined), 3)} may be several labels, and each counts as a class "
                f'of its own. For one label against the rest: "dataset.label_separator={name}" dataset.positive=LABEL.'
            )
    return None
