"""Notes that name every column that has no role, and say what it could be used for."""

from replication.corpora.columns import Columns, numbered_series
from replication.corpora.corpus import listing
from replication.corpora.formats import names
from replication.corpora.formats.splits import are_parts, part_if_true
from replication.corpora.formats.table import Column, Kind
from replication.corpora.roles import WIDE, has_few_values, names_rows
from replication.wording import as_override

_MOST_CLASSES_OFFERED = 50


def unused_notes(columns: Columns) -> list[str]:
    notes = []
    if ignored := columns.taken.get("ignore"):
        notes.append(f"Left out {_listing(ignored)}, as dataset.ignore asks.")
    for column in columns.taken.get("text", []):
        if column.list_path:
            notes.append(f"Each row's texts in {column.name!r} are joined. dataset.rows={column.list_path} parts them.")
    unused = [column for column in columns.free if column.role is None and (column.name or column.sample)]
    if unused:
        offers = _offers(columns) if columns.source.like.is_blank else []
        notes.append(" ".join([f"Not used: {_listing(unused)}.", *offers]))
    return notes


def _offers(columns: Columns) -> list[str]:
    source, keys, offers = columns.source, columns.source.keys, []

    def offer(found: list[Column], use: str, role: str) -> None:
        if found and getattr(keys, role) is None:
            key = as_override(f"dataset.{role}", [found[0].name])
            offers.append(f"{_listing(found, 3)} could be {use}, with {key}.")

    short = columns.of_kind(Kind.WORDS, Kind.NUMBERS, nested=False)
    if "text" in columns.taken:
        series = list(numbered_series(columns.free, WIDE).values())
        vectors = [column for column in columns.free if column.kind is Kind.VECTORS]
        offer(columns.of_kind(Kind.PROSE), "the text, or part of it", "text")
        offer(vectors + [first for first, *_ in series], "the documents' vectors", "vectors")
        short = [column for column in short if not any(column in members for members in series)]
    if source.must_hold_labels:
        few = [one for one in short if has_few_values(one) and len(set(one.cells)) <= _MOST_CLASSES_OFFERED]
        splits = [one for one in few if are_parts(one.cells) or part_if_true(one.name, one.cells)]
        offer([column for column in few if column not in splits], "the label", "label")
        offer([] if "split" in columns.taken else splits, "your split", "split")
    if keys.ids is None:
        ids = [column for column in short if column.word not in names.INDEX and names_rows(column)]
        offer(ids, "the ids", "id")
    return offers


def _listing(columns: list[Column], most: int = 12) -> str:
    return listing([column.name for column in columns], most)
