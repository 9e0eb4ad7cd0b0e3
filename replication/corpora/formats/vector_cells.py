"""A vector in one cell: a list, or its text as JSON, NumPy, PyTorch or PostgreSQL write it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from replication.corpora.corpus import row_blocks
from replication.corpora.formats.cells import is_number
from replication.corpora.formats.matrix import Numbers
from replication.errors import InputError

SAMPLE_CELLS = 50
_SHORTEST_WHOLE = 8  # fewer whole numbers may well be labels
_SHORTEST_BARE = 4  # fewer numbers without brackets may be a date or a version
_MISSING = {"", "none", "null", "nan", "na", "n/a", "<na>", "#n/a", "\\n"}
_CALL = re.compile(r"(?:\w+\.)?(?:array|tensor)\(\s*(\[[^=]*\])[^\[\]]*\)")
_SCALAR = re.compile(r"(?:np|numpy)\.\w+\(([^()]*)\)")  # as NumPy 2 prints the items of a list
_START = re.compile(r"(?:(?:\w+\.)?(?:array|tensor))?[\[({\s]*(?:np\.|numpy\.|[-+\u2212]?\.?\d|nan)")
_CLOSING = {"[": "]", "{": "}", "(": ")"}


@dataclass
class Ragged:
    """Lists of numbers, one after another."""

    values: np.ndarray
    lengths: np.ndarray


def are_vectors(cells: Iterable[Any], with_whole_numbers: bool = True) -> bool:
    """Whether most of the first cells that have several items are lists of numbers, of one length."""
    sample = list(islice((cell for cell in cells if not _is_blank(cell)), SAMPLE_CELLS))
    if not any(not isinstance(cell, str) or (_START.match(cell) and not is_number(cell)) for cell in sample):
        return False  # most columns end here
    found = [(cell, _items(cell)) for cell in sample]
    found = [
        (cell, items) for cell, items in found if len(items) > 1 or (isinstance(cell, str) and not _START.match(cell))
    ]
    lengths = Counter(len(items) for cell, items in found if _is_vector(cell, items, with_whole_numbers))
    return lengths.total() > len(found) / 2 and lengths.most_common(1)[0][1] >= lengths.total() / 2


def _is_vector(cell: Any, items: Sequence[Any], with_whole_numbers: bool) -> bool:
    words = [str(item).strip("[] \n") for item in items[:20]]
    numbers = [word for word in words if is_number(word)]
    if len(numbers) < 2 or len(numbers) + sum("..." in word or word in ("None", "inf") for word in words) < len(words):
        return False
    is_bare, is_whole = (
        isinstance(cell, str) and cell[0] not in "[({atn",
        all(n.lstrip("-").isdecimal() for n in numbers),
    )
    if is_bare:
        return not is_whole and len(items) >= _SHORTEST_BARE
    return not is_whole or (with_whole_numbers and len(items) >= _SHORTEST_WHOLE)


def parsed(cells: Sequence[Any], place: Callable[[int], str]) -> Ragged:
    """`place` names a row for a message."""
    vectors, lengths = [], np.zeros(len(cells), int)
    for row, cell in enumerate(cells):
        if _is_blank(cell):
            continue
        if isinstance(cell, str) and ("..." in cell or "…" in cell):
            raise InputError(
                f'{place(row)}: the vector has "..." in place of most of its numbers, because it was shortened when '
                "it was printed. They cannot be recovered. Save the vectors again with np.save, as Parquet, or with "
                ".tolist()."
            )
        items = _items(cell)
        if len(items) == 1 and _is_blank(items[0]):
            continue
        try:
            is_array = isinstance(items, np.ndarray) and items.dtype.kind in "biuf"
            if (vector := np.asarray(items, None if is_array else float)).ndim != 1:
                raise ValueError("it has several rows")
        except (TypeError, ValueError, OverflowError) as error:
            is_cut = isinstance(cell, str) and cell.count("[") > cell.count("]")
            reason = "it lacks its closing bracket, so it was cut off" if is_cut else str(error)[:80]
            raise InputError(f"{place(row)}: this is not a vector such as [0.1, 0.2] ({reason}).") from None
        if len(vector) > 1:
            vectors.append(vector)
            lengths[row] = len(vector)
    return Ragged(np.concatenate(vectors) if vectors else np.zeros(0), lengths)


def usual_width(lengths: np.ndarray) -> int:
    return Counter(lengths[lengths > 1].tolist()).most_common(1)[0][0]


def as_matrix(ragged: Ragged, place: Callable[[int], str], width: int | None = None) -> Numbers:
    """A row with one item or none is missing: people write [0] or [None] where they have no vector."""
    lengths, values = ragged.lengths, ragged.values
    missing = lengths <= 1
    if width is None and missing.all():
        raise InputError(f"{place(0)}: there is no vector of two or more numbers, here or in any other row.")
    width = width or usual_width(lengths)
    if len(others := np.flatnonzero(~missing & (lengths != width))):
        raise InputError(
            f"{place(others[0])}: the vector has {lengths[others[0]]:,} numbers, but most have {width:,}. Correct or "
            "remove the row."
        )
    if missing.any():
        matrix = np.zeros((len(lengths), width), values.dtype)
        matrix[~missing] = values[np.repeat(~missing, lengths)].reshape(-1, width)
    else:
        matrix = values.reshape(-1, width)
    for rows in row_blocks(matrix):
        if not (is_finite := np.isfinite(matrix[rows]).all(axis=1)).all():
            row = rows.start + int(is_finite.argmin())
            raise InputError(f"{place(row)}: a value is missing or infinite. Fill it in or remove the row.")
    return Numbers(matrix, missing=missing)


def _is_blank(cell: Any) -> bool:
    if isinstance(cell, float):
        return np.isnan(cell)
    return cell is None or (isinstance(cell, str) and len(cell) < 6 and cell.strip("'\" ").lower() in _MISSING)


def _items(cell: Any) -> Any:
    """A sequence of numbers, or of their texts, if the cell is a vector."""
    if not isinstance(cell, str):
        value = np.asarray(cell) if hasattr(cell, "__array__") else cell
        if not isinstance(value, list | tuple | np.ndarray) or getattr(value, "ndim", 1) == 0:
            return [value]
        is_wrapped = len(value) == 1 and isinstance(value[0], list | tuple | np.ndarray)
        return value[0] if is_wrapped else value  # as an encoder returns one text's vector
    text = cell.strip().replace("\N{MINUS SIGN}", "-")
    text = call[1] if (call := _CALL.fullmatch(text)) else _SCALAR.sub(r"\1", text)
    for _ in range(2):
        if text and text[-1] == _CLOSING.get(text[0]):
            text = text[1:-1].strip()
    # Only one kind of separator, so that a decimal comma is an error and never doubles the numbers.
    return text.removesuffix(",").split(next((mark for mark in ";," if mark in text), None))
