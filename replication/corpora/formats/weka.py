"""Weka's ARFF."""

import io
import re
from typing import Any

import numpy as np
from scipy import sparse

from replication.corpora.formats.matrix import checked
from replication.corpora.formats.table import Numbers, Source, Table, as_text, plain_name
from replication.errors import InputError
from replication.io import files

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"(@attribute (?:{_QUOTED}|\S+))\s+(date|integer|real|numeric)\b.*", re.IGNORECASE)
_SEPARATOR = re.compile(rf"({_QUOTED})|\s*[,\t]\s*")


def read_arff(source: Source) -> Table:
    import arff

    files.check_lines(source.path, source.encoding, comments=("%", "@"))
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
        header, rows, numbers = _sparse_table(content["attributes"], content["data"], source)
    else:
        header, rows, numbers = [name for name, _ in content["attributes"]], content["data"], None
    cells = (as_text(int(v) if isinstance(v, float) and v.is_integer() else v for v in row) for row in rows)
    return Table(header, list(zip(lines, cells, strict=True)), numbers)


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


def _sparse_table(
    attributes: list[tuple[str, Any]], rows: list[dict[int, Any]], source: Source
) -> tuple[list[str], list[list[Any]], Numbers | None]:
    """The numeric attributes stay sparse. A value that a row omits is 0, or a nominal attribute's first value."""
    kinds = [kind for _, kind in attributes]
    numeric = [j for j, kind in enumerate(kinds) if kind == "NUMERIC"]
    numeric = [j for j in numeric if plain_name(attributes[j][0]) not in (*source.asked, "id")]
    if source.must_hold_labels and source.label is None and not any(isinstance(kind, list) for kind in kinds):
        numeric = [j for j in numeric if j != len(kinds) - 1]  # in Weka, the class comes last
    others = sorted(set(range(len(kinds))) - set(numeric))
    absent = [kind[0] if isinstance(kind, list) else (None if kind == "STRING" else 0) for kind in kinds]
    cells = [[row.get(j, absent[j]) for j in others] for row in rows]
    header, place = [attributes[j][0] for j in others], {j: column for column, j in enumerate(numeric)}
    entries = [(i, place[j], value) for i, row in enumerate(rows) for j, value in row.items() if j in place]
    if not entries:
        return header, cells, None
    at_row, at_column, values = zip(*entries, strict=True)
    matrix = sparse.coo_array((np.array(values, np.float64), (at_row, at_column)), (len(rows), len(numeric)))
    return header, cells, Numbers(checked(matrix, source.path), [attributes[j][0] for j in numeric])
