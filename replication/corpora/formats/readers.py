"""Choosing the reader for a file, and the keys that apply to each format."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from replication.corpora.formats.delimited import is_spaced_matrix, likeliest_delimiter, read_delimited
from replication.corpora.formats.folders import read_class_folders
from replication.corpora.formats.json_tables import read_json
from replication.corpora.formats.lines import is_fasttext, read_fasttext, read_lines
from replication.corpora.formats.matrix_files import read_matlab, read_matrix_market, read_svmlight
from replication.corpora.formats.numpy_files import read_npy, read_npz
from replication.corpora.formats.parquet import read_parquet
from replication.corpora.formats.table import Source, Table, plain_name
from replication.corpora.formats.weka import read_arff
from replication.corpora.formats.workbook import read_workbook
from replication.errors import InputError
from replication.io import binary, files

_COLUMNS = ("text", "label", "group", "split", "id")
_FILES = ("labels", "ids")
FORMAT_KEYS = (*_COLUMNS, *_FILES, "vectors", "ignore", "encoding", "sheet", "delimiter", "quote", "header")


@dataclass(frozen=True)
class Format:
    title: str
    read: Callable[[Source], Table]
    names: tuple[str, ...]  # for dataset.format, and as suffixes
    keys: tuple[str, ...]  # those of FORMAT_KEYS that apply to it
    has_columns: bool = True  # if false, dataset.text and dataset.label name variables, or do not apply


_TABLE = (*_COLUMNS, *_FILES, "vectors", "ignore")
DELIMITED = Format(
    "delimited text", read_delimited, ("csv", "tsv", "tab"), (*_TABLE, "encoding", "delimiter", "quote", "header")
)
_LINES = Format("a document per line", read_lines, ("lines",), ("text", "group", *_FILES, "encoding"))
_FASTTEXT = Format("fastText's format", read_fasttext, ("fasttext",), ("text", "label", "group", "encoding"))
_FOLDERS = Format("a folder", read_class_folders, (), (*_COLUMNS, "encoding"))
_FORMATS = (
    *(DELIMITED, _LINES, _FASTTEXT),
    Format("JSON", read_json, ("jsonl", "ndjson", "json"), (*_TABLE, "encoding")),
    Format("Parquet", read_parquet, ("parquet", "pq"), _TABLE),
    Format("a workbook", read_workbook, ("xlsx", "xlsm"), (*_TABLE, "sheet", "header")),
    Format("ARFF", read_arff, ("arff",), (*_TABLE, "encoding")),
    Format("a matrix", read_svmlight, ("svmlight", "svm", "libsvm"), (*_FILES, "encoding"), has_columns=False),
    Format("a matrix", read_matrix_market, ("mtx",), (*_FILES, "encoding"), has_columns=False),
    Format("a matrix", read_npz, ("npz",), ("vectors", "label", "group", "split", "id", *_FILES), has_columns=False),
    Format("a matrix", read_npy, ("npy",), _FILES, has_columns=False),
    Format("a MATLAB file", read_matlab, ("mat",), ("text", "label", *_FILES), has_columns=False),
)
_BY_NAME = {name: one for one in _FORMATS for name in one.names}
_CHOICES = ", ".join(one.names[0] for one in _FORMATS)
_SVMLIGHT = re.compile(r"(#.*\n)*([-+\d.,]+( +(\d+|qid):[-+\d.e]+)+ *(#.*)?\n){2}")


def format_of(source: Source, stated: str | None) -> Format:
    """By dataset.format, else by the suffix. Plain text is a table, unless its first lines show otherwise."""
    if source.path.is_dir():
        if stated is not None:
            raise InputError(f"dataset.format does not apply to {source.path}, which is a folder.")
        return _FOLDERS
    suffix = _suffix(source.path) if stated is None else str(stated).lower().lstrip(".")
    _refuse_misnamed(source, suffix)
    if stated is not None and suffix != "txt":
        if suffix not in _BY_NAME:
            raise InputError(f"dataset.format={stated} is unknown. The formats are {_CHOICES}.")
        return _BY_NAME[suffix]
    if _BY_NAME.get(suffix, DELIMITED) is not DELIMITED:
        return _BY_NAME[suffix]
    with files.opened_for_scan(source.path, source.encoding) as stream:
        start = stream.read(files.CHUNK).removeprefix("\ufeff").lstrip()
    if suffix in ("tar", "tgz"):
        raise InputError(f"{source.path} is an archive. Unpack it, and name a file or folder in it.")
    if is_unknown(source.path) and ("\0" in start or start.startswith(("<", "%PDF", "{\\rtf"))):
        raise InputError(unknown_format(source.path))
    if (source.delimiter, source.quote, source.header) != (None, None, None) or is_spaced_matrix(start):
        return DELIMITED
    first_line = start.partition("\n")[0]
    if is_fasttext(first_line) and source.text is None:
        return _FASTTEXT
    if _SVMLIGHT.match(start):
        raise InputError(f"{source.path} looks like SVMlight. Read it with dataset.format=svmlight.")
    if suffix not in _BY_NAME and not source.must_hold_labels and not _is_table(start, source):
        return _LINES
    return DELIMITED


def _refuse_misnamed(source: Source, suffix: str) -> None:
    """Refuse a binary file that is not in the format that its suffix, or dataset.format, names."""
    path, start, expected = source.path, files.first_bytes(source.path), _BY_NAME.get(suffix, DELIMITED)
    if kind := binary.foreign_kind(start):
        raise InputError(f"{path} is {kind}")
    if (name := binary.own_format(start)) and _BY_NAME[name] is not expected:
        raise InputError(f"{path} is in the format {name}. Read it with dataset.format={name}.")
    is_text = "encoding" in expected.keys and suffix not in ("tar", "tgz")
    if is_text and source.encoding is None and binary.is_binary(start):
        raise InputError(
            f"{path} is a binary file, not text. {unknown_format(path)} If it holds raw numbers, save them with "
            "np.save('vectors.npy', np.fromfile(FILE, TYPE).reshape(-1, COLUMNS))."
        )


def is_unknown(path: Path) -> bool:
    return not path.is_dir() and _suffix(path) not in (*_BY_NAME, "txt")


def unknown_format(path: Path) -> str:
    return f"The format of {path} is unknown. Name it with dataset.format=, or save it as one of these: {_CHOICES}."


def _suffix(path: Path) -> str:
    return Path(files.unpacked_name(path).lower()).suffix.lstrip(".")


def _is_table(start: str, source: Source) -> bool:
    delimiter, has_header, evenness = likeliest_delimiter(start, source.names)
    is_headed = has_header or plain_name(start.partition("\n")[0]) in source.names
    is_matrix = is_spaced_matrix(re.sub("[,;]", " ", start.partition("\n")[2]))
    return is_headed or is_matrix or bool(re.match(r'[{[]\s*["{]', start)) or (delimiter == "\t" and evenness > 0.9)
