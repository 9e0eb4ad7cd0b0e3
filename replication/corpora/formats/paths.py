"""Dotted paths into the lists and objects of a table's cells, such as data.text or answers.0.choice."""

from collections.abc import Iterator
from typing import Any

from replication.corpora.formats.table import Nested, Table, as_text

_ROWS_LOOKED_AT, _MOST_KEYS, _DEEPEST = 50, 20, 10


def paths_in(table: Table) -> list[str]:
    """Those to the values of the first rows, for messages. A list of objects stands by its first."""
    found: dict[str, None] = {}
    for _, cells in table.rows[:_ROWS_LOOKED_AT]:
        for heading, cell in zip(table.header, cells, strict=False):
            if isinstance(cell, Nested) and not cell.is_plain_list:
                found |= dict.fromkeys(_leaves(cell.value, heading))
    return list(found)


def values_at(table: Table, path: str) -> list[str] | None:
    """None if no row has that path."""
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
    """A name applied to a list gives the list of what its items have under that name."""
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
