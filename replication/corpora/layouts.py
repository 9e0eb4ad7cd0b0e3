"""The file layouts of the published corpora. Each function returns a reader for one layout."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from replication.corpora.archives import members

Document = tuple[str, str, bool]  # its text, its label, and whether it is in the official test set
Reader = Callable[[Path], Iterator[Document]]  # takes the folder that holds the corpus's files


def matched_lines(file: str, pattern: str, *, encoding: str = "utf-8", test: bool = False, member: str = "") -> Reader:
    """A document per line. The pattern has the groups `text` and `label`. With `member`, the file is a zip."""

    def read(folder: Path) -> Iterator[Document]:
        data = zipfile.Path(folder / file, member).read_bytes() if member else (folder / file).read_bytes()
        for line in _lines(data, encoding):
            if match := re.fullmatch(pattern, line):
                yield match["text"], match["label"], test

    return read


def one_class(file: str, label: str, *, encoding: str) -> Reader:
    return lambda folder: ((text, label, False) for text in _lines((folder / file).read_bytes(), encoding))


def parallel_lines(texts: str, labels: str, *, encoding: str = "utf-8", test: bool = False) -> Reader:
    def read(folder: Path) -> Iterator[Document]:
        columns = (_lines((folder / file).read_bytes(), encoding) for file in (texts, labels))
        return ((text, label, test) for text, label in zip(*columns, strict=True))

    return read


def csv_rows(file: str, text: Sequence[int], label: int, *, header: bool = False, test: bool = False) -> Reader:
    """A document per row. The columns listed in `text` are joined."""

    def read(folder: Path) -> Iterator[Document]:
        rows = list(csv.reader(io.StringIO((folder / file).read_bytes().decode(), newline="")))
        for row in rows[1:] if header else rows:
            yield "\n".join(row[column].strip() for column in text), row[label], test

    return read


def packed_files(file: str, pattern: str, *, encoding: str, headers: bool = True) -> Reader:
    """A document per file of a zip or tar archive. The pattern finds the groups `label` and `test` in its path."""

    def read(folder: Path) -> Iterator[Document]:
        for name, data in sorted(_members(folder / file)):
            if match := re.search(pattern, name):
                text = data.decode(encoding, errors="replace")
                yield (
                    text if headers else text.partition("\n\n")[2],
                    match["label"],
                    bool(match.groupdict().get("test")),
                )

    return read


def split_by_matlab(reader: Reader, file: str, variable: str) -> Reader:
    """A variable of a .mat file lists the numbers of the test documents, counting from 1."""

    def read(folder: Path) -> Iterator[Document]:
        from scipy.io import loadmat

        numbers = set(loadmat(folder / file, variable_names=[variable])[variable].ravel().tolist())
        return ((text, label, number in numbers) for number, (text, label, _) in enumerate(reader(folder), 1))

    return read


def _lines(data: bytes, encoding: str) -> list[str]:
    """str.splitlines would also split at control characters that occur inside some of these texts."""
    return [line.strip(" \r") for line in data.decode(encoding).removesuffix("\n").split("\n")]


def _members(path: Path) -> list[tuple[str, bytes]]:
    if path.suffix != ".zip":
        return list(members(path))
    with zipfile.ZipFile(path) as archive:
        return [(name, archive.read(name)) for name in archive.namelist()]
