"""Plain text with a document on each line, with or without fastText's labels."""

import re

from replication.corpora.formats.table import Nested, Source, Table
from replication.io import files

_LABEL = re.compile(r"(?<!\S)__label__(\S+)")


def read_lines(source: Source) -> Table:
    """Blank lines are kept, so that the rows still match those of a file of labels."""
    files.check_lines(source.path, source.encoding)
    text = source.read_text().rstrip()
    rows = [(line, [document.strip()]) for line, document in enumerate(text.split("\n") if text else [], 1)]
    return Table(["text"], rows, roles={"text": 0})


def read_fasttext(source: Source) -> Table:
    rows = []
    for line, [document] in read_lines(source).rows:
        if document:
            labels = _LABEL.findall(document)
            rows.append((line, [_LABEL.sub("", document).strip(), Nested(labels) if labels else ""]))
    return Table(["text", "label"], rows, roles={"text": 0, "label": 1})


def is_fasttext(first_line: str) -> bool:
    """False if a delimiter directly follows the only label: that is a table whose labels have fastText's prefix."""
    if re.match(r"__label__\S+ __label__", first_line):
        return True
    return "\t" not in first_line and bool(re.search(r"(?<!\S)__label__[^\s,;|]+( |$)", first_line))
