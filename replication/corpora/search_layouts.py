"""The file layouts of the published collections for search. Each function reads one, from the folder of its files."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from replication.corpora.collection import Judgement
from replication.corpora.layouts import packed_members


@dataclass
class Published:
    """The texts are by id."""

    documents: dict[str, str]
    queries: dict[str, str]
    judgements: list[Judgement]
    titles: dict[str, str] = field(default_factory=dict)


def beir(folder: Path, archive: str = "") -> Published:
    corpus, queries, qrels = _lines(folder, archive, ["corpus.jsonl", "queries.jsonl", "qrels/test.tsv"])
    documents = [json.loads(line) for line in corpus]
    return Published(
        {one["_id"]: one["text"].strip() for one in documents},
        {one["_id"]: one["text"].strip() for one in map(json.loads, queries)},
        [(query, document, int(grade)) for query, document, grade in (line.split("\t") for line in qrels[1:])],
        {one["_id"]: one["title"].strip() for one in documents},
    )


def smart(
    folder: Path,
    files: Sequence[str],
    fields: str,
    columns: Sequence[int],
    archive: str = "",
    by_position: bool = False,
) -> Published:
    """`files` hold the documents, queries and judgements. Texts are made of the `fields`, such as T for the title.

    `columns` are those of the query, the document and perhaps a grade, of which only the sign counts. With
    `by_position`, the judgements number the queries by their position, and not by their ids.
    """
    documents, queries, judged = _lines(folder, archive, files)
    asked = _records(queries, fields)
    if by_position:
        asked = {str(number): text for number, text in enumerate(asked.values(), 1)}
    rows = ([int(line.split()[j]) for j in columns] for line in judged)
    judgements = [(str(query), str(document), int(min(grade, default=1) > 0)) for query, document, *grade in rows]
    return Published(_records(documents, fields), asked, judgements)


def trec(folder: Path, files: Sequence[str]) -> Published:
    documents, queries, judged = _lines(folder, "", files)

    def found(pattern: str, lines: list[str]) -> dict[str, str]:
        return {name: " ".join(text.split()) for name, text in re.findall(pattern, " ".join(lines))}

    return Published(
        found(r"<DOCNO>(\d+)</DOCNO>(.*?)</DOC>", documents),
        found(r"<num>(\d+)</num><title>(.*?)</title>", queries),
        [(query, document, int(grade)) for query, _, document, grade in map(str.split, judged)],
    )


def _records(lines: list[str], fields: str) -> dict[str, str]:
    """A record starts with ".I id", and each of its fields with a line such as ".W"."""
    words: dict[str, list[str]] = {}
    current, is_wanted = list[str](), False
    for line in lines:
        if line.startswith(".I "):
            current, is_wanted = words.setdefault(str(int(line[3:])), []), False
        elif re.fullmatch(r"\.[A-Z] *", line):
            is_wanted = line[1] in fields
        elif is_wanted:
            current += line.split()
    return {name: " ".join(own) for name, own in words.items()}


def _lines(folder: Path, archive: str, names: Sequence[str]) -> list[list[str]]:
    """The lines of each file that are not blank."""
    if archive:
        packed = packed_members(folder / archive)
        contents = [next(data for path, data in packed if f"/{path}".endswith(f"/{name}")) for name in names]
    else:
        contents = [(folder / name).read_bytes() for name in names]
    return [[line.rstrip("\r") for line in data.decode().split("\n") if line.strip()] for data in contents]
