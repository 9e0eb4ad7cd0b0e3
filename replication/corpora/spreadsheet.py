"""CSV files in which users' text stays text, and comes back as it was."""

import re
from pathlib import Path

import pandas as pd

from replication.corpora.tabular import Source, read_delimited
from replication.errors import InputError

_RISKY = re.compile(r"['=@\t\r]|[+-](?![\d.]+(?:e[+-]?\d+)?\Z)")


def guard(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _RISKY.match(cell) else cell


def to_csv(table: pd.DataFrame, digits: int = 10) -> str:
    guarded = table.rename(columns=guard)
    for name in guarded.select_dtypes(exclude=["number", "bool"]):
        guarded[name] = guarded[name].map(guard)
    return guarded.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n")


def read_csv(path: Path, numeric: set[str]) -> pd.DataFrame:
    """Columns are text unless they are named in `numeric`, so that NA and 007 survive."""
    table = read_delimited(Source(path, {"cell"}))
    columns = {}
    for index, heading in enumerate(table.header):
        name = heading if "." in heading and not heading.isupper() else heading.lower().replace(" ", "_")
        values = pd.Series([cell.removeprefix("'") for cell in table.column(index)], dtype=object)
        if name in numeric:
            numbers = pd.to_numeric(values, errors="coerce")
            if (bad := numbers.isna() & (values != "")).any():
                line = table.rows[bad.argmax()][0]
                raise InputError(
                    f"{path}, line {line}: {name} is {values[bad].iloc[0]!r}; write a number such as 0.95."
                )
            values = numbers
        if name in columns:
            raise InputError(f"{path} has two columns named {name}.")
        if name:
            columns[name] = values
    return pd.DataFrame(columns)
