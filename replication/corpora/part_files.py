"""A folder whose files are the parts of one table: train, validation and test files, or numbered shards."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from replication.corpora.corpus import listing
from replication.corpora.formats.splits import TEST, TRAIN, VALIDATION, part_named
from replication.errors import InputError
from replication.io import files

_BINARY = {"parquet", "pq", "npy", "npz", "xlsx", "mat", "faiss", "fvecs"}
_TABLES = {*_BINARY, "csv", "tsv", "tab", "jsonl", "ndjson", "json", "arff", "svm", "svmlight", "libsvm", "mtx"}
# Also Spark's _SUCCESS, and the pickle that LangChain saves beside a Faiss index.
_DESCRIPTIONS = re.compile(
    r"(readme|licen[cs]e|citation|dataset_infos?|dataset_dict)(\..*)?|.*\.(md|py)|_.*|index\.pkl", re.IGNORECASE
)
_SPARK = re.compile(r"part-\d{5}(\b|$)")
PARTITION = re.compile(r"(\w+)=(.*)")  # a folder whose name holds a column's value for all the rows in it
_MOST_FILES = 10_000  # a folder with more has a document in each
_ORDER = (None, TRAIN, VALIDATION, TEST)


def part_files(folder: Path) -> list[tuple[Path, str | None]]:
    """Each file with the part of the split that it is named after, if any. Empty for a folder of documents."""
    found = list(islice(_files_in(folder), _MOST_FILES + 1)) if folder.is_dir() else []
    if not found or len(found) > _MOST_FILES:
        return []
    parts = {path: part for path in found if (part := _part(path, folder))}
    if not parts:
        is_table = _suffix(found[0]) in _TABLES or _SPARK.match(found[0].name)
        are_shards = len({_series(path) for path in found}) == 1 and is_table
        return [(path, None) for path in sorted(found, key=_numbers)] if are_shards else []
    places = {
        path.parent.parent if part_named(path.parent.name) and path.parent != folder else path.parent for path in parts
    }
    others = [path for path in found if path not in parts]
    has_documents = any(path.parent != folder for path in others) or (
        any(_suffix(path) not in _TABLES for path in parts) and bool(others)
    )
    if has_documents or len(places) > 1:
        return []
    for part in set(parts.values()):
        own = sorted(path for path in parts if parts[path] == part)
        if len(set(map(_series, own))) > 1:
            raise InputError(
                f"{folder} has several kinds of {part} file: {listing([path.name for path in own])}. "
                "Name the training file with dataset.path=, and the test file with dataset.test=. If their labels "
                "are in other files, add 'dataset.labels=[TRAIN,TEST]'."
            )
    return sorted(parts.items(), key=lambda pair: (_ORDER.index(pair[1]), _numbers(pair[0])))


def _files_in(folder: Path, depth: int = 0) -> Iterator[Path]:
    for path in folder.iterdir():
        if files.is_hidden(path.name) or _DESCRIPTIONS.fullmatch(path.name):
            continue
        try:
            yield from _files_in(path, depth + 1) if depth < 2 and path.is_dir() else [path]
        except PermissionError:
            yield path


def _part(path: Path, folder: Path) -> str | None:
    if _suffix(path) in _BINARY and path.parent != folder and (part := part_named(path.parent.name)):
        return part
    is_in_part = path.parent != folder and part_named(path.parent.name) not in (None, part_named(path.name))
    return part_named(path.name) if _suffix(path) in (*_TABLES, "txt") and not is_in_part else None


def _suffix(path: Path) -> str:
    return Path(path.stem if path.suffix.lower() in files.PACKED else path.name).suffix.lower().lstrip(".")


def _series(path: Path) -> tuple[Path, str]:
    """Equal for the shards of one table. Hugging Face ends their names with a hash."""
    folder = Path(*(step for step in path.parent.parts if not PARTITION.fullmatch(step)))
    return folder, "part" if _SPARK.match(path.name) else re.sub(r"-[0-9a-f]{16}\b|\d+", "", path.name)


def _numbers(path: Path) -> tuple[Path, list[int], str]:
    return path.parent, [int(number) for number in re.findall(r"\d+", path.name)], path.name
