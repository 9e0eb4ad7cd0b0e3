"""Recognising a binary file by its first bytes, to say how to save it in a form that we read."""

import codecs
import re
import unicodedata
from contextlib import suppress

import numpy as np

START = 4096  # bytes that are enough to tell
SAVE_AGAIN = "Load it yourself, and save vectors with np.save, or a table as Parquet or CSV."
_RUNS_CODE = f"which is not loaded because that could run code. {SAVE_AGAIN}"
_KINDS = {
    rb"\x80[\x02-\x05]": f"a Python pickle, {_RUNS_CODE}",
    rb"PK\x03\x04.{26,200}data\.pkl": f"a PyTorch file, {_RUNS_CODE}",
    rb"\x89HDF\r\n": f"an HDF5 file. {SAVE_AGAIN}",
    rb'.{4}\x00{4}\{"': f"a safetensors file. {SAVE_AGAIN}",
    rb"ARROW1\x00|FEA1\x00|\xff{4}..\x00\x00\x10\x00": f"a Feather or Arrow file. {SAVE_AGAIN}",
    rb"\d+ \d+\n\S+ [^\n]{0,400}[\x00-\x08\x0e-\x1f]": f"in word2vec's binary format. {SAVE_AGAIN}",
    rb"SQLite format 3\x00": f"an SQLite database. {SAVE_AGAIN}",
}
_READABLE = {
    rb"\x93NUMPY": "npy",
    rb"PAR1\x15": "parquet",
    rb"PK\x03\x04.{26}[^/\x00]{1,200}\.npy": "npz",
    rb"I...{13}\x00\x00\x10\x00{5}": "faiss",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def foreign_kind(start: bytes) -> str | None:
    """What the file is and what to do with it, if it is in a well-known format that we do not read."""
    return next((kind for mark, kind in _KINDS.items() if re.match(mark, start, re.DOTALL)), None)


def own_format(start: bytes) -> str | None:
    """The value of dataset.format, if the file is in a binary format that we read."""
    return next((name for mark, name in _READABLE.items() if re.match(mark, start, re.DOTALL)), None)


def is_binary(start: bytes) -> bool:
    """A text may use a control character or two as delimiters, but not many different ones."""
    controls = _CONTROL.findall(start)
    has_many = len(set(controls)) >= 8 and len(controls) > len(start) / 50
    is_suspect = has_many or start.count(0) > len(start) / 10
    return is_suspect and not start.startswith(_MARKS) and unmarked_encoding(start) is None


def unmarked_encoding(start: bytes) -> str | None:
    """The kind of UTF-16 or UTF-32 in which these bytes are a text, if any."""
    if "\ufffd" not in start.decode(errors="replace")[:-1] and len(_CONTROL.findall(start)) < len(start) / 10:
        return None  # plain text with a stray zero byte would pass for Chinese
    order = "le" if start[1::2].count(0) >= start[::2].count(0) else "be"
    for encoding in (f"utf-32-{order}", f"utf-16-{order}"):
        with suppress(UnicodeError):
            text = codecs.getincrementaldecoder(encoding)().decode(start)  # the last character may be cut off
            is_legible = all(c.isspace() or unicodedata.category(c) not in ("Cc", "Co", "Cn") for c in text)
            if is_legible and any(map(str.isspace, text)):
                return encoding
    return None


def raw_float_type(start: bytes) -> str | None:
    """The type in which all these bytes are numbers of a usual size. Any header or index among them spoils that."""
    for name in ("float32", "float64"):
        if len(start) % np.dtype(name).itemsize == 0:
            sizes = np.abs(np.frombuffer(start, name))
            is_usual = (sizes == 0) | ((sizes > 1e-12) & (sizes < 1e6))
            if is_usual.all() and sizes[::2].any():  # doubles with few digits have zeros in every other place
                return name
    return None
