"""Weka's ARFF."""

import io
import re
from typing import Any

import numpy as np
from scipy import sparse

from replication.corpora.formats.arrays import ArrayColumn
from replication.corpora.formats.names import plain_name
from replication.corpora.formats.source import Source, as_list
from replication.corpora.formats.table import Column, Kind, Table, table_of_rows
from replication.errors import InputError
from replication.io import files

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"(@attribute (?:{_QUOTED}|\S+))\s+(date|integer|real|numeric)\b.*", re.IGNORECASE)
_SEPARATOR = re.compile(rf"({_QUOTED})|\s*[,\t]\s*")


def read_arff(source: Source) -> Table:
    import arff

    files.check_lines(source.path, source.keys.encoding, comments=("%", "@"))
    text = "\n".join(map(_simplified, source.read_text().split("\n")))
    data = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line and line[0] not in "%@"]
    is_sparse = bool(data) and all(line.startswith("{") for _, line in data)
    try:
        content = arff.load(io.StringIO(text), return_type=arff.LOD if is_sparse else arff.DENSE)
    except arff.ArffException as error:  # its own str() fails on a row with a % in it
        reason = error.message.replace("%d", str(error.line))[:200]
        raise InputError(f"{source.path}, line {error.line}, is not valid ARFF: {reason}") from None
    except ValueError as error:
        raise InputError(f"{source.path} is not valid ARFF: {str(error)[:200]}") from error
    lines = [n for n, _ in data] if len(data) == len(content["data"]) else range(1, len(content["data"]) + 1)
    if is_sparse:
        return Table(_sparse_columns(content["attributes"], content["data"], source), lines)
    rows = [list(map(_plain, row)) for row in content["data"]]
    return table_of_rows([name for name, _ in content["attributes"]], list(zip(lines, rows, strict=True)))


def _plain(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _simplified(line: str) -> str:
    """Rewrite a line for liac-arff, which knows no tabs or dates and truncates fractions in integer attributes."""
    line = line.strip()
    if line.startswith("@"):
        line = " ".join(line.split(None, 1))
        if found := _ATTRIBUTE.fullmatch(line):
            return f"{found[1]} {'string' if found[2].lower() == 'date' else 'numeric'}"
    elif "\t" in line and not line.startswith(("%", "{")):
        return _SEPARATOR.sub(lambda found: found[1] or ",", line)
    return line


def _sparse_columns(attributes: list[tuple[str, Any]], rows: list[dict[int, Any]], source: Source) -> list[Column]:
    """The numeric attributes that no key names are one matrix. An omitted value is 0, or the first nominal value."""
    keys = source.keys
    apart = set(map(plain_name, ["id", keys.id, keys.label, keys.group, keys.split, *as_list(keys.ignore)])) - {"none"}
    numeric = [j for j, (name, kind) in enumerate(attributes) if kind == "NUMERIC" and plain_name(name) not in apart]
    if source.must_hold_labels and keys.label is None and not any(isinstance(kind, list) for _, kind in attributes):
        numeric = [j for j in numeric if j != len(attributes) - 1]  # in Weka, the class comes last
    place = {j: index for index, j in enumerate(numeric)}
    columns = []
    for j, (name, kind) in enumerate(attributes):
        if j not in place:
            absent = kind[0] if isinstance(kind, list) else {"STRING": None}.get(kind, 0)
            columns.append(Column(name, [_plain(row.get(j, absent)) for row in rows]))
    if entries := [(i, place[j], value) for i, row in enumerate(rows) for j, value in row.items() if j in place]:
        at_row, at_column, values = zip(*entries, strict=True)
        matrix = sparse.coo_array((np.array(values, np.float64), (at_row, at_column)), (len(rows), len(numeric)))
        features = ArrayColumn("matrix", lambda: matrix, source.path, Kind.VECTORS)
        features.feature_names = [attributes[j][0] for j in numeric]
        columns.append(features)
    return columns
