"""Plain text with a document on each line, with or without fastText's labels."""

import re

from replication.corpora.formats.source import Source
from replication.corpora.formats.table import Column, Table
from replication.io import files

_LABEL = re.compile(r"(?<!\S)__label__(\S+)")


def read_lines(source: Source) -> Table:
    """Blank lines are kept, so that the rows still match those of a file of labels."""
    files.check_lines(source.path, source.keys.encoding)
    text = source.read_text().rstrip()
    return Table([Column("text", text.split("\n") if text else [], role="text")])


def read_fasttext(source: Source) -> Table:
    lines = {number: line for number, line in enumerate(read_lines(source).columns[0].cells, 1) if line}
    texts = Column("text", [_LABEL.sub("", line) for line in lines.values()], role="text")
    labels = Column("label", [_LABEL.findall(line) or None for line in lines.values()], role="label")
    return Table([texts, labels], list(lines))


def is_fasttext(first_line: str) -> bool:
    """False if a delimiter directly follows the only label: that is a table whose labels have fastText's prefix."""
    if re.match(r"__label__\S+ __label__", first_line):
        return True
    return "\t" not in first_line and bool(re.search(r"(?<!\S)__label__[^\s,;|]+( |$)", first_line))
