"""Formats made for dense vectors: Faiss's flat indexes, .fvecs and .bvecs, and the text of word2vec and GloVe."""

import re
from importlib import import_module
from typing import Any

import numpy as np

from replication.corpora.corpus import row_blocks
from replication.corpora.formats.arrays import matrix_table
from replication.corpora.formats.cells import is_fraction
from replication.corpora.formats.matrix import check_held, check_shape, spooled
from replication.corpora.formats.source import Source
from replication.corpora.formats.table import Column, Table
from replication.errors import InputError
from replication.io import files
from replication.quantisers.quantiser import HOW_TO_GET_FAISS, has_faiss
from replication.wording import counted

_COUNTS = re.compile(r"(\d+) (\d+) *\n")  # word2vec's first line: its words and dimensions


def read_faiss(source: Source) -> Table:
    path = source.path
    if not has_faiss():
        raise InputError(f"{path} is a Faiss index, and reading it needs the extra. {HOW_TO_GET_FAISS}")
    faiss: Any = import_module("faiss")

    with files.opened(path) as stream:
        try:
            outer = faiss.read_index(faiss.PyCallbackIOReader(stream.read))
        except (RuntimeError, MemoryError) as error:
            raise InputError(f"{path} is truncated, damaged or not a Faiss index. Save or copy it again.") from error
    has_ids = isinstance(outer, faiss.IndexIDMap | faiss.IndexIDMap2)
    index = faiss.downcast_index(outer.index) if has_ids else outer
    if not isinstance(index, faiss.IndexFlat | faiss.IndexHNSWFlat) or not index.ntotal:
        raise InputError(
            f"{path} is a Faiss {type(index).__name__} of {counted(index.ntotal, 'vector')}. Only a flat index is "
            "read, since others hold compressed or reordered vectors. Use the original vectors, or save what it holds "
            "with np.save('vectors.npy', index.reconstruct_n(0, index.ntotal))."
        )
    check_shape(path, (index.ntotal, index.d))
    ids = [Column("id", faiss.vector_to_array(outer.id_map).tolist())] if has_ids else []
    blocks = row_blocks(np.broadcast_to(0, (index.ntotal, index.d)))
    vectors = spooled(index.reconstruct_n(rows.start, min(rows.stop, index.ntotal) - rows.start) for rows in blocks)
    return matrix_table(vectors, path, *ids)


def read_vecs(source: Source, item: str) -> Table:
    """Each row is its number of dimensions, and then so many items."""
    path = source.path
    with files.opened_mappable(path) as stream, files.readable_as(path, "a file of vectors with their dimensions"):
        width = int.from_bytes(stream.read(4), "little")
        rows = np.memmap(stream, np.dtype([("width", "<i4"), ("vector", item, (width,))]), "r")  # type: ignore[call-overload]
        check_shape(path, (len(rows), width))
        check_held(path, min(len(rows), source.held_rows), width)
        if (rows["width"] != width).any():
            raise ValueError("its rows differ in length")
    return matrix_table(rows["vector"], path)


def is_word_vectors(start: str) -> bool:
    """Whether its first lines each have one word, and then equally many numbers with some fractions."""
    counts = _COUNTS.match(start)
    lines = start[counts.end() if counts else 0 :].split("\n", 1 if counts else 5)
    rows = [line.split()[1:] for line in lines[:-1] or lines if line]
    numbers = r"( [-+.\deE]+){2,}"
    are_numbers = all(re.fullmatch(numbers, " " + " ".join(row)) and any(map(is_fraction, row)) for row in rows)
    return are_numbers and len(set(map(len, rows))) == 1


def read_word_vectors(source: Source) -> Table:
    files.check_lines(source.path, source.keys.encoding)
    text = source.read_text()
    counts = _COUNTS.match(text)
    lines = {number: line.strip(" \t") for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    if counts:
        del lines[1]
    if not lines:
        return Table([], [])
    width = int(counts[2]) if counts else len(re.split("[ \t]+", next(iter(lines.values())))) - 1
    words, numbers = [], []
    for number, line in lines.items():
        word, *items = line.replace("\t", " ").rsplit(" ", width)  # a few of GloVe's words hold spaces
        if len(items) != width or is_fraction(word.partition(" ")[2].rpartition(" ")[2]):
            raise InputError(f"{source.path}, line {number}: expected a word and {counted(width, 'number')}.")
        words.append(word)
        numbers.append(line[len(word) :])
    if counts and int(counts[1]) != len(words):
        source.notes.append(f"The first line promises {int(counts[1]):,} words, but there are {len(words):,}.")
    with files.readable_as(source.path, "word2vec's or GloVe's text"):
        table = matrix_table(np.loadtxt(numbers, np.float32, comments=None, ndmin=2), source.path)
    return Table([*table.columns, Column("word", words, is_index=True)], list(lines))
