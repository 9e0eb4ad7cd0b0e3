"""Finding a table's columns: by name, by a dotted path such as data.text, or by their content."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from replication.corpora.corpus import listing
from replication.corpora.formats.splits import are_parts, part_if_true
from replication.corpora.formats.table import Nested, Table, as_text, plain_name, some_lines
from replication.errors import InputError

TEXT_NAMES = {"text", "review", "document", "content", "body", "abstract", "message", "sentence", "tweet", "comment"}
LABEL_NAMES = {"label", "labels", "class", "class att", "category", "target", "sentiment", "topic", "y"}
ID_NAMES = ("id", "doc id", "docid", "docno", "document id", "corpus id", "pid", "query id", "qid")  # also _id
VECTOR_NAMES = {"embedding", "embeddings", "emb", "vector", "vectors"}
_MOST_CLASSES_OFFERED = 50
_SAMPLE_ROWS, _MOST_KEYS, _DEEPEST = 50, 20, 10


def named_column(table: Table, role: str, name: object) -> int:
    """The column that a key names. For a dotted path, a new column is added to the table."""
    if len(matches := columns_named(table, name)) == 1:
        return matches[0]
    if not matches and (values := values_at(table, str(name))):
        return table.add_column(str(name), values)
    problem = "names several columns" if matches else "is not a column"
    raise InputError(f"dataset.{role}={name} {problem}. {describe_columns(table)}")


def columns_named(table: Table, name: object) -> list[int]:
    exact = [j for j, heading in enumerate(table.header) if heading == str(name)]
    return exact or [j for j, heading in enumerate(table.header) if plain_name(heading) == plain_name(name)]


def usually_named(table: Table, names: Collection[str], taken: Collection[int]) -> list[int]:
    """The columns with one of these plain names that are not empty."""
    return [
        j
        for j, name in enumerate(table.header)
        if plain_name(name) in names and j not in taken and any(table.column(j))
    ]


def text_candidates(table: Table, taken: Collection[int]) -> list[int]:
    free = {j: values for j, values in _free_columns(table, taken).items() if not _holds_objects(values)}
    named = [j for j in free if plain_name(table.header[j]) in TEXT_NAMES and has_letters(free[j][:50])]
    return named or [j for j, values in free.items() if _is_prose(values)]


def text_column(table: Table, candidates: list[int], taken: Collection[int], has_labels: bool) -> int:
    free = _free_columns(table, taken)
    if not candidates:
        if wordless := [j for j in free if plain_name(table.header[j]) in TEXT_NAMES and not has_letters(free[j])]:
            raise InputError(
                f"The column {table.header[wordless[0]]!r} holds no words. Name another with dataset.text=. If "
                "its digits are the text, name it and add tokens=sklearn."
            )
        if not has_labels:
            candidates = [j for j, values in free.items() if has_letters(values[:50])]
    if len(candidates) > 1:
        several = as_override([table.header[j] for j in candidates[:3]])
        return _only(table, "text", candidates, f', or join several: "dataset.text={several}".')
    return _only(table, "text", candidates, ".")


def label_column(table: Table, taken: Collection[int], has_nested_text: bool = False) -> int:
    free = {j: values for j, values in _free_columns(table, taken).items() if not _holds_objects(values)}
    named = [j for j in free if plain_name(table.header[j]) in LABEL_NAMES]
    repeating = [j for j, values in free.items() if _has_few_values(values)]
    if has_nested_text and not named:  # an export of a labelling tool, whose other columns are only metadata
        return _only(table, "label", [], ".")
    empty = [
        name for j, name in enumerate(table.header) if plain_name(name) in LABEL_NAMES and not any(table.column(j))
    ]
    if empty and not (named or repeating):
        raise InputError(f"The column {empty[0]!r} is empty. Name the label column with dataset.label=.")
    others = [j for j in free if plain_name(table.header[j]) not in ID_NAMES]
    return _only(table, "label", named or repeating or others, ", or give a file of labels with dataset.labels=.")


def other_candidates(table: Table, taken: Collection[int], guessed: Collection[str]) -> list[str]:
    """Notes on other columns that could fill the `guessed` roles, which no key has set."""
    free = {j: values for j, values in _free_columns(table, taken).items() if not isinstance(values[0], Nested)}
    few = [j for j, values in free.items() if _has_few_values(values) and len(set(values)) <= _MOST_CLASSES_OFFERED]
    splits = [j for j in few if are_parts(free[j]) or part_if_true(table.header[j], free[j])]
    found = {
        "text": (
            [j for j, values in free.items() if _is_prose(values)],
            "hold text too. To join columns, give dataset.text= a list",
        ),
        "label": ([j for j in few if j not in splits], "be the label instead. Choose with dataset.label="),
        "split": (splits, "be your split. To use it, set dataset.split="),
    }
    notes = [
        f"{listing([table.header[j] for j in candidates], 5)} could {advice}."
        for role, (candidates, advice) in found.items()
        if candidates and role in guessed
    ]
    if "label" in guessed and (paths := paths_in(table)):
        notes.append(f"dataset.label= also takes a nested value: {some_lines(paths, 10)}.")
    return notes


def describe_columns(table: Table) -> str:
    offer = f"The columns are {listing(table.header, 40)}."
    return f"{offer} Their nested values are {', '.join(paths[:40])}." if (paths := paths_in(table)) else offer


def as_override(names: list[str]) -> str:
    """One column name, or a list of them, as Hydra's command line takes it."""
    joined = ",".join(name if re.fullmatch(r"\w+", name, re.ASCII) else f"'{name}'" for name in names)
    return joined if len(names) == 1 else f"[{joined}]"


def has_letters(values: list[str]) -> bool:
    return any(any(map(str.isalpha, value)) for value in values)


def _free_columns(table: Table, taken: Collection[int]) -> dict[int, list[str]]:
    columns = {j: list(filter(None, table.column(j))) for j in range(len(table.header)) if j not in taken}
    return {j: values for j, values in columns.items() if values}


def _holds_objects(values: list[str]) -> bool:
    return isinstance(values[0], Nested) and not values[0].is_plain_list


def _has_few_values(values: list[str]) -> bool:
    return 1 < len(set(values)) <= len(values) / 2


def _is_prose(values: list[str]) -> bool:
    """Whether the values are varied, rich in letters, and several words long or in a script without spaces."""
    sample = [value[:200] for value in values[:200]]
    joined = "".join(sample)
    wordy = joined.count(" ") >= 2 * len(sample) or (not joined.isascii() and len(joined) >= 10 * len(sample))
    return wordy and len(set(values)) > len(values) / 4 and sum(map(str.isalpha, joined)) > len(joined) / 3


def _only(table: Table, role: str, candidates: list[int], alternative: str) -> int:
    if len(candidates) != 1:
        advice = f"Name it with dataset.{role}={alternative} {describe_columns(table)}"
        raise InputError(f"It is not clear which column holds the {role}. {advice}")
    return candidates[0]


def paths_in(table: Table) -> list[str]:
    """The dotted paths in the first rows, for messages. Of a list of objects, only the first is shown."""
    found: dict[str, None] = {}
    for _, cells in table.rows[:_SAMPLE_ROWS]:
        for heading, cell in zip(table.header, cells, strict=False):
            if isinstance(cell, Nested) and not cell.is_plain_list:
                found |= dict.fromkeys(_leaves(cell.value, heading))
    return list(found)


def values_at(table: Table, path: str) -> list[str] | None:
    """Each row's value at a dotted path, or None if no row has that path."""
    for index, heading in enumerate(table.header):
        if path.startswith(f"{heading}."):
            steps = path.removeprefix(f"{heading}.").split(".")
            values = as_text(_follow(getattr(cell, "value", None), steps) for cell in table.column(index))
            if any(values):
                return values
    return None


def _leaves(value: Any, path: str) -> Iterator[str]:
    if path.count(".") > _DEEPEST:
        return
    if isinstance(value, dict):
        for key in list(value)[:_MOST_KEYS]:
            yield from _leaves(value[key], f"{path}.{key}")
    elif isinstance(value, list) and value and isinstance(value[0], list | dict):
        yield from _leaves(value[0], f"{path}.0")
    else:
        yield path


def _follow(value: Any, steps: list[str]) -> Any:
    """A number selects an item of a list. A name applied to a list collects that field from all of its items."""
    if not steps:
        return value
    step, rest = steps[0], steps[1:]
    if isinstance(value, dict):
        return _follow(value.get(step), rest)
    if not isinstance(value, list):
        return None
    if step.isdecimal():
        return _follow(value[int(step)], rest) if int(step) < len(value) else None
    found = [_follow(item, steps) for item in value]
    return [item for one in found if one is not None for item in (one if isinstance(one, list) else [one])] or None
