"""Weka's ARFF."""

import io

from replication.corpora.formats.table import Source, Table, as_text
from replication.errors import InputError
from replication.io import files


def read_arff(source: Source) -> Table:
    import arff

    files.check_lines(source.path, source.encoding, remarks=("%", "@"))
    notes: list[str] = []
    try:
        content = arff.load(io.StringIO(files.read_text(source.path, source.encoding, notes)))
    except (arff.ArffException, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{source.path} is not valid ARFF: {str(error)[:200]}") from error
    if not any(kind == "STRING" for _, kind in content["attributes"]):
        raise InputError(f"{source.path} has no string attribute. Save a numeric matrix as SVMlight or npz.")
    return Table([name for name, _ in content["attributes"]], list(enumerate(map(as_text, content["data"]), 1)), notes)
