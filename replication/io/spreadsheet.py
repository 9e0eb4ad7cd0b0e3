"""Our own CSV files, in which users' text stays text and comes back as it was."""

import io
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.io.files import read_text
from replication.io.text import original, visible

_RISKY = re.compile(r"['=@\t\r]|[+-](?![\d.]+(?:e[+-]?\d+)?\Z)")
# Every table has the column `cell`, so its heading shows the header's line and, beside it, the delimiter.
_CELL_HEADING = re.compile(r'(?:^|([,;\t|])) *"? *cell *"? *(?:([,;\t|])|$)', re.IGNORECASE)
_TITLE_LINES = 100


def guard(cell: object, keep: str = "") -> object:
    """Control characters but those to `keep` are spelt out, and an apostrophe keeps a formula from running."""
    if not isinstance(cell, str):
        return cell
    text = visible(cell, keep)
    return f"'{text}" if _RISKY.match(text) else text


def to_csv(table: pd.DataFrame, digits: int = 10) -> str:
    guarded = table.rename(columns=guard)
    for name in guarded.select_dtypes(exclude=["number", "bool"]):
        keep = "\t\n" if name == "text" else ""  # a whole document, unlike a label, has lines
        if risky := {text: safe for text in set(guarded[name].dropna()) if (safe := guard(text, keep)) != text}:
            guarded[name] = guarded[name].map(lambda text, risky=risky: risky.get(text, text))
    return guarded.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n")


def read_csv(path: Path, numeric: Collection[str]) -> pd.DataFrame:
    """Also as a spreadsheet saves it. Columns are text unless named in `numeric`, so that NA and 007 survive."""
    first_line, cells = _read_cells(path)
    header, rows = cells[0], cells[1:]
    kept = np.flatnonzero((rows != "").any(axis=1) & (rows != header).any(axis=1))  # no blank row, no repeated header
    if not len(kept):
        raise InputError(f"{path} has no rows of data.")
    columns = {}
    for heading, values in zip(header, rows[kept].T, strict=True):
        name = _column_name(heading)
        if name in columns:
            raise InputError(f"{path} has two columns named {name}.")
        if name:
            columns[name] = _converted(values, name in numeric)
            if name in numeric and (bad := columns[name].isna() & (values != "")).any():
                line, text = first_line + 1 + kept[bad.argmax()], values[bad.argmax()]
                raise InputError(f"{path}, line {line}: {name} is {text!r}; write a number such as 0.95.")
    return pd.DataFrame(columns)


def _read_cells(path: Path) -> tuple[int, np.ndarray]:
    """The number of the header's line; and the header and all below it, as stripped text."""
    lines = read_text(path).split("\n")
    title_lines, delimiter = _find_header(lines, path)
    lines = lines[title_lines:]
    try:
        cells = pd.read_csv(
            io.StringIO("\n".join(lines)),
            sep=delimiter,
            names=range(max(line.count(delimiter) for line in lines) + 1),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        ).to_numpy()
    except pd.errors.ParserError as error:
        raise InputError(f"{path} has an open quote or an overlong row ({str(error).strip()})") from error
    cells = np.frompyfunc(str.strip, 1, 1)(cells)
    width = lines[0].count(delimiter) + 1
    if (overlong := (cells[:, width:] != "").any(axis=1)).any():
        raise InputError(f"{path}: line {title_lines + 1 + overlong.argmax()} is longer than its header.")
    return title_lines + 1, cells[:, :width]


def _find_header(lines: list[str], path: Path) -> tuple[int, str]:
    for number, line in enumerate(lines[:_TITLE_LINES]):
        if (found := _CELL_HEADING.search(line)) and (delimiter := found[2] or found[1]):
            return number, delimiter
    raise InputError(f"{path} lacks the column cell.")


def _column_name(heading: str) -> str:
    """Keys such as classifier.C keep their case, unless the whole heading was put in capitals."""
    if "." in heading and not heading.isupper():
        return heading
    return heading.lower().replace(" ", "_")


def _converted(values: np.ndarray, is_numeric: bool) -> pd.Series:
    """Without their guards. Most columns repeat a few values, so each is converted once."""
    codes, distinct = pd.factorize(values)
    texts = np.array([original(text.removeprefix("'")) for text in distinct], dtype=object)
    return (
        pd.Series(pd.to_numeric(texts, errors="coerce")[codes]) if is_numeric else pd.Series(texts[codes], dtype=object)
    )
