"""What a reader is given: a file, the keys that say how to read it, and what it is read for."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from replication.corpora.corpus import Layout
from replication.corpora.formats.names import IN_HEADERS, plain_name
from replication.errors import QUOTING, InputError
from replication.io import files


@dataclass(kw_only=True)
class Keys:
    """The keys of conf/dataset/custom.yaml that say how a file is read."""

    text: Any = None
    vectors: Any = None
    label: Any = None
    group: Any = None
    split: Any = None
    id: Any = None
    query: Any = None
    document: Any = None
    grade: Any = None
    ignore: Any = None
    labels: Any = None
    ids: Any = None
    first_id: int | None = None
    rows: str | None = None
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    header: bool | None = None

    def __post_init__(self) -> None:
        if self.header not in (None, True, False):
            raise InputError(f"dataset.header must be true or false; got {self.header!r}.")
        if self.first_id is not None and type(self.first_id) is not int:
            raise InputError(f"dataset.first_id must be a whole number, such as 0 or 1; got {self.first_id!r}.")
        for rivals in (("label", "labels"), ("id", "ids", "first_id"), ("text", "vectors")):
            stated = [f"dataset.{key}" for key in rivals if getattr(self, key) is not None]
            if len(stated) > 1:
                raise InputError(f"{' and '.join(stated)} exclude each other. Give one.")


@dataclass
class Source:
    path: Path
    keys: Keys
    has_labels: bool = False  # whether the file itself may hold them
    needs_labels: bool = False  # if not, only a key, the format or a usual name makes a column the label
    is_for_search: bool = False
    like: Layout = field(default_factory=Layout)  # of the training file, or of the documents that queries are for
    held_rows: int = 0  # at most so many rows of a memory-mapped matrix will be copied into memory
    likely_headerless: bool = False  # decides if the rows themselves do not
    caveat: str = ""  # set by a reader: a flaw of the file that may be the real cause of a later error
    notes: list[str] = field(default_factory=list)  # for the user, on how the file was read
    open_files: ExitStack = field(default_factory=ExitStack)  # a column may be loaded only once it has a role

    @property
    def must_hold_labels(self) -> bool:
        return self.has_labels and self.needs_labels

    @property
    def names(self) -> set[str]:
        """The plain names that a header is likely to have. Any cell may be a number, so none of them is."""
        keys = self.keys
        stated = [keys.text, keys.vectors, keys.label, keys.group, keys.split, keys.id, keys.query, keys.document]
        stated += [keys.grade, keys.ignore, self.like.text, self.like.vectors, self.like.id]
        asked = {plain_name(name) for value in stated for name in as_list(value)}
        return IN_HEADERS | {name for name in asked if name and not name.isdecimal()}

    def read_text(self) -> str:
        return files.read_text(self.path, self.keys.encoding, self.notes)


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def existing(path: object, key: str) -> Path:
    location = Path(str(path)).expanduser()
    if not location.exists():
        raise InputError(f"{location} does not exist. Check dataset.{key}=. {QUOTING}")
    return location
