"""How choices and lists are written for readers. A name here is for display, and nothing is matched on it."""

from collections.abc import Iterable

from replication.corpora.catalogue import entries
from replication.experiment.method_names import METHOD_NAMES

_SHOWN = {
    "dataset": {"reuters": "Reuters", "ohsumed": "Ohsumed", "imdb": "IMDB", "sample": "Reuters sample"}
    | {"tiny_search": "Tiny search"}
    | {name: entry.title for name, entry in entries().items()},
    "tokens": {"minilm": "MiniLM"},
    "task": {
        "classify": "classification",
        "neighbours": "neighbours",
        "search": "search",
        "cluster": "clustering",
        "few_labels": "few labels",
    },
    **METHOD_NAMES,
}


def shown(group: str, name: str) -> str:
    """A choice that isn't listed appears under its file's name."""
    return _SHOWN[group].get(name, name)


def all_shown(group: str) -> list[str]:
    return list(_SHOWN[group].values())


def rank(group: str, name: str) -> int:
    """Its place in tables and legends."""
    listed = list(_SHOWN[group])
    return listed.index(name) if name in listed else len(listed)


def enumerated(things: Iterable[object], most: int = 12) -> str:
    """a, b and c"""
    items = list(map(str, things))
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def seeds(values: Iterable[int]) -> str:
    distinct = [str(seed) for seed in sorted(set(values))]
    return f"seed {distinct[0]}" if len(distinct) == 1 else f"seeds {enumerated(distinct)}"
