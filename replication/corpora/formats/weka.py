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

# liac-arff knows no dates, which can be neither a text nor a number.
_DATE = re.compile(r"""^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*$""", re.IGNORECASE | re.MULTILINE)


def read_arff(source: Source) -> Table:
    import arff

    files.check_lines(source.path, source.encoding, remarks=("%", "@"))
    notes: list[str] = []
    text = _DATE.sub(r"\1string", files.read_text(source.path, source.encoding, notes))
    data = [(n, line) for n, line in enumerate(map(str.strip, text.split("\n")), 1) if line and line[0] not in "%@"]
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
        header, rows, numbers = _of_sparse_rows(content["attributes"], content["data"], source)
    else:
        header, rows, numbers = [name for name, _ in content["attributes"]], content["data"], None
    return Table(header, list(zip(lines, map(as_text, rows), strict=True)), notes, numbers)


def _of_sparse_rows(
    attributes: list[tuple[str, Any]], rows: list[dict[int, Any]], source: Source
) -> tuple[list[str], list[list[Any]], Numbers | None]:
    """The numeric attributes stay sparse. What a row leaves out is 0, or a nominal attribute's first value."""
    kinds = [kind for _, kind in attributes]
    numeric = [j for j, kind in enumerate(kinds) if kind in ("NUMERIC", "REAL", "INTEGER")]
    numeric = [j for j in numeric if plain_name(attributes[j][0]) not in (*source.asked, "id")]
    if source.has_labels and source.label is None and not any(isinstance(kind, list) for kind in kinds):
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
