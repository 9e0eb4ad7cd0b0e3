"""Choosing the reader for a file, and the keys that apply to each format."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from replication.corpora.formats.delimited import is_spaced_matrix, likeliest_delimiter, read_delimited
from replication.corpora.formats.folders import read_class_folders
from replication.corpora.formats.json_tables import read_json
from replication.corpora.formats.lines import is_fasttext, read_fasttext, read_lines
from replication.corpora.formats.matrix_files import read_matlab, read_matrix_market, read_svmlight
from replication.corpora.formats.names import plain_name
from replication.corpora.formats.numpy_files import read_npy, read_npz
from replication.corpora.formats.parquet import read_parquet
from replication.corpora.formats.source import Source
from replication.corpora.formats.table import Table
from replication.corpora.formats.vector_files import is_word_vectors, read_faiss, read_vecs, read_word_vectors
from replication.corpora.formats.weka import read_arff
from replication.corpora.formats.workbook import read_workbook
from replication.errors import InputError
from replication.io import binary, files

_FILES = ("labels", "ids", "first_id")
_ARRAYS = ("vectors", "label", "group", "split", "id", *_FILES)
_TABLE = ("text", *_ARRAYS, "query", "document", "grade", "ignore")


@dataclass(frozen=True)
class Format:
    title: str
    read: Callable[[Source], Table]
    names: tuple[str, ...]  # for dataset.format, and as suffixes
    keys: tuple[str, ...]  # those that apply to it


DELIMITED = Format(
    "delimited text", read_delimited, ("csv", "tsv", "tab"), (*_TABLE, "encoding", "delimiter", "quote", "header")
)
LINES = Format("a document per line", read_lines, ("lines",), ("text", "group", *_FILES, "encoding"))
JSON = Format("JSON", read_json, ("jsonl", "ndjson", "json"), (*_TABLE, "rows", "encoding"))
NPY = Format("a matrix", read_npy, ("npy",), _FILES)
MATLAB = Format("a MATLAB file", read_matlab, ("mat",), ("text", *_ARRAYS))
_FASTTEXT = Format("fastText's format", read_fasttext, ("fasttext",), ("text", "label", "group", "encoding"))
_WORD2VEC = Format("word vectors", read_word_vectors, ("word2vec", "glove"), ("id", *_FILES, "encoding"))
_FOLDERS = Format("a folder", read_class_folders, (), ("text", "label", "group", "split", "id", "encoding"))
_FORMATS = (
    *(DELIMITED, LINES, _FASTTEXT, JSON),
    Format("Parquet", read_parquet, ("parquet", "pq"), (*_TABLE, "rows")),
    Format("a workbook", read_workbook, ("xlsx", "xlsm"), (*_TABLE, "sheet", "header")),
    Format("ARFF", read_arff, ("arff",), (*_TABLE, "encoding")),
    Format("a matrix", read_svmlight, ("svmlight", "svm", "libsvm"), (*_FILES, "encoding")),
    Format("a matrix", read_matrix_market, ("mtx",), (*_FILES, "encoding")),
    Format("a file of arrays", read_npz, ("npz",), _ARRAYS),
    *(NPY, MATLAB, _WORD2VEC),
    Format("a Faiss index", read_faiss, ("faiss",), ("id", *_FILES)),
    Format("a matrix", partial(read_vecs, item="<f4"), ("fvecs",), _FILES),
    Format("a matrix", partial(read_vecs, item="u1"), ("bvecs",), _FILES),
)
_BY_NAME = {name: one for one in _FORMATS for name in one.names}
_CHOICES = ", ".join(one.names[0] for one in _FORMATS)
_AS_TABLE = "Save it as CSV, with the columns id and text."
_OTHER_TEXT = {
    r"(#.*\n)*([-+\d.,]+( +(\d+|qid):[-+\d.e]+)+ *(#.*)?\n){2}": "SVMlight. Read it with dataset.format=svmlight.",
    r"\.I +\d+\s*\n\.[A-Z]\s": f"SMART's layout, in which a document has several lines. {_AS_TABLE}",
    r"(?i)<(doc|top)>\s": f"TREC's layout, in which a document has several lines. {_AS_TABLE}",
}


def read_table(source: Source, file_format: Format) -> Table:
    try:
        return file_format.read(source)
    except InputError as error:
        is_guessed = source.keys.format is None and file_format is DELIMITED and _is_unknown(source.path)
        if is_guessed and not isinstance(error, files.LimitError):
            raise InputError(f"{error}\n{_unknown_format(source.path)}") from error
        raise


def check_keys(source: Source, formats: list[Format]) -> None:
    """Refuse a key that applies to none of the files. The source is the first of them."""
    keys, path = source.keys, source.path
    accepted = {"format", *(key for one in formats for key in one.keys)}
    if keys.labels is not None or keys.ids is not None or source.is_for_search:
        accepted.add("encoding")  # it serves the other files too
    for key, value in vars(keys).items():
        if value is not None and key not in accepted:
            raise InputError(f"dataset.{key} does not apply to {path}, which is {formats[0].title}.")


def format_of(source: Source) -> Format:
    """By dataset.format, else by the suffix or the first bytes. Plain text goes by its first lines."""
    path, stated = source.path, source.keys.format
    if path.is_dir():
        if stated is not None:
            raise InputError(f"dataset.format does not apply to {path}, which is a folder.")
        return _FOLDERS
    name = _suffix(path) if stated is None else str(stated).lower().lstrip(".")
    if stated is not None and name not in (*_BY_NAME, "txt"):
        raise InputError(f"dataset.format={stated} is unknown. The formats are {_CHOICES}.")
    if name in ("tar", "tgz"):
        raise InputError(f"{path} is an archive. Unpack it, and name a file or folder in it.")
    start = files.first_bytes(path)
    if stated is None and _is_unknown(path):
        name = binary.own_format(start) or name
    named = _BY_NAME.get(name, DELIMITED)
    _refuse_misnamed(source, start, named)
    if named is not DELIMITED or (stated is not None and name != "txt"):
        return named
    return _format_of_text(source, is_named_a_table=name in _BY_NAME)


def _format_of_text(source: Source, is_named_a_table: bool) -> Format:
    keys = source.keys
    with files.opened_for_scan(source.path, keys.encoding) as stream:
        start = stream.read(files.CHUNK).removeprefix("\ufeff").removeprefix("ï»¿").lstrip()
    for pattern, description in _OTHER_TEXT.items():
        if keys.delimiter is None and re.match(pattern, start):
            raise InputError(f"{source.path} looks like {description}")
    if _is_unknown(source.path) and ("\0" in start or start.startswith(("<?", "<!", "<html", "%PDF", "{\\rtf"))):
        raise InputError(_unknown_format(source.path))
    if (keys.delimiter, keys.quote, keys.header) != (None, None, None) or is_spaced_matrix(start):
        return DELIMITED
    if keys.text is None and is_fasttext(start.partition("\n")[0]):
        return _FASTTEXT
    if keys.text is None and "\t" not in start and is_word_vectors(start):
        return _WORD2VEC
    return DELIMITED if is_named_a_table or source.must_hold_labels or _is_table(start, source) else LINES


def _refuse_misnamed(source: Source, start: bytes, expected: Format) -> None:
    """Refuse a binary file that is not in the format that its suffix, or dataset.format, names."""
    path, name = source.path, binary.own_format(start)
    if kind := binary.foreign_kind(start):
        raise InputError(f"{path} is {kind}")
    if name and _BY_NAME[name] is not expected:
        raise InputError(f"{path} is in the format {name}. Read it with dataset.format={name}.")
    if "encoding" in expected.keys and source.keys.encoding is None and binary.is_binary(start):
        advice = binary.SAVE_AGAIN
        if number_type := binary.raw_float_type(start):
            read = f"np.fromfile({str(path)!r}, '{number_type}').reshape(-1, COLUMNS)"
            advice = f"It seems to hold raw numbers. Save them with np.save('vectors.npy', {read})."
        raise InputError(f"{path} is a binary file, not text. {_unknown_format(path)} {advice}")


def _is_unknown(path: Path) -> bool:
    return _suffix(path) not in (*_BY_NAME, "txt")


def _unknown_format(path: Path) -> str:
    return f"The format of {path} is unknown. Name it with dataset.format=, or save it as one of these: {_CHOICES}."


def _suffix(path: Path) -> str:
    return Path(files.unpacked_name(path).lower()).suffix.lstrip(".")


def _is_table(start: str, source: Source) -> bool:
    delimiter, has_header, evenness = likeliest_delimiter(start, source.names)
    is_headed = has_header or plain_name(start.partition("\n")[0]) in source.names
    is_matrix = is_spaced_matrix(re.sub("[,;]", " ", start.partition("\n")[2]))
    return is_headed or is_matrix or bool(re.match(r'[{[]\s*["{]', start)) or (delimiter == "\t" and evenness > 0.9)
