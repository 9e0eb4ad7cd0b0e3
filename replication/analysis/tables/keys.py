"""The keys by which results are grouped. Each is made once from settings, and has a label for display only.

corpus          the documents and their labels
split           a corpus, a task and a protocol: its cells share their folds, so they can be compared in pairs
preprocessing   all that precedes the reducer
condition       a split and a preprocessing
reduction       the reducer, with its parameters
method          the reducer and the quantiser, with their parameters
family          a method at any budget of bytes
model           the classifier, with its parameters
"""

import os
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any

import pandas as pd

from replication.analysis import names
from replication.analysis.tables.method_settings import shipped_flat
from replication.analysis.tables.settings import SETTINGS, USUAL, spelt
from replication.experiment.cell import ABSENT, Cell

_DIGEST, _NAME, _PATH = "dataset.digest", "dataset.name", "dataset.path"
_NOT_PREPROCESSING = {"dataset", "task", "protocol", "reducer", "quantiser", "classifier"}
_BUDGET = "quantiser.n_bytes"


@dataclass(frozen=True, eq=False)
class Key:
    """It equals only itself, and no text. Keys sort as their labels do."""

    label: str
    parts: dict[str, str]  # what the label says of each setting

    def __str__(self) -> str:
        return self.label

    def __lt__(self, other: "Key") -> bool:
        return self.label < other.label


class KeyMaker:
    """Gives one key for each identity, and never one label to two keys."""

    def __init__(self) -> None:
        self._keys: dict[Hashable, Key] = {}
        self._uses = Counter[str]()

    def __call__(self, identity: Hashable, label: str, parts: dict[str, str] | None = None) -> Key:
        if identity not in self._keys:
            self._uses[label] += 1
            number = f" #{self._uses[label]}" if self._uses[label] > 1 else ""
            self._keys[identity] = Key(label + number, parts or {})
        return self._keys[identity]

    def column(self, identities: pd.DataFrame, parts: dict[str, pd.Series], name: pd.Series | None = None) -> pd.Series:
        """A key for each row. Its label lists the parts, in brackets if there is a `name`."""
        keys, texts = [], pd.DataFrame(parts, identities.index).to_numpy().tolist()
        titles = [""] * len(texts) if name is None else name
        for identity, own, title in zip(identities.to_numpy().tolist(), texts, titles, strict=True):
            listed = ", ".join(filter(None, own))
            label = f"{title} ({listed})" if title and listed else title or listed
            keys.append(self(tuple(identity), label, dict(zip(parts, own, strict=True))))
        return pd.Series(keys, identities.index, dtype=object)


def with_labels(table: pd.DataFrame) -> pd.DataFrame:
    """With each key replaced by its label, also in the headings."""

    def label(value: Any) -> Any:
        return value.label if isinstance(value, Key) else value

    table = table.rename(columns=label)
    for place, (_, column) in enumerate(table.items()):
        if column.dtype == object and any(isinstance(value, Key) for value in column):
            table.isetitem(place, column.map(label).array)
    return table


def detail_columns(settings: pd.DataFrame) -> list[str]:
    """Those beyond the main ones. The key `reading` names a set of changes, and replaces their columns."""
    columns = [name for name in settings if name not in ("cell", *USUAL, *SETTINGS)]
    if settings["reading"].nunique() > 1:
        return [name for name in columns if name in (_NAME, _PATH) or _varies(settings, name, "reading")]
    return [name for name in columns if not name.endswith(".source") or _varies(settings, name)]


def make_keys(
    settings: pd.DataFrame, cells: dict[str, Cell], reads_text: pd.Series, chosen_names: dict[str, str]
) -> dict[str, pd.Series]:
    """For a frame with a row per cell. `applied` is the part of the preprocessing that reaches the cell's reducer.

    `chosen_names` replace the labels of reducers and quantisers, by the names of their files.
    """
    settings = _one_spelling_per_corpus(settings, cells)
    columns = detail_columns(settings)

    def details(*groups: str) -> dict[str, pd.Series]:
        return {name: _detail(settings[name], name) for name in columns if name.partition(".")[0] in groups}

    def choice(group: str, suffix: str = "") -> dict[str, pd.Series]:
        return {group: settings[group] + suffix} if _varies(settings, group, "reading") else {}

    corpus = _corpus_keys(settings, columns, cells)
    settings = settings.assign(corpus=corpus)
    reading = settings["reading"].str.replace("_", " ").where(settings["reading"] != USUAL["reading"], "")
    split = {"corpus": corpus.map(str), "reading": reading}
    if _varies(settings, "task", "reading"):
        split["task"] = settings["task"].map(partial(names.shown, "task"))
    if _varies(settings, "protocol", "reading", "task"):
        split["protocol"] = (settings["protocol"] + " protocol").mask(settings["protocol"] == ABSENT.name, "")
    split |= details("task", "protocol")
    rest = {name.partition(".")[0] for name in columns} - _NOT_PREPROCESSING
    steps, make_steps = choice("tokens", " tokens") | choice("weighting") | details(*rest), KeyMaker()
    applied = {name: own if name == "decimals" else own.mask(reads_text, "") for name, own in steps.items()}
    applied_values = settings[list(steps)].mask(pd.DataFrame(applied, settings.index) == "", "")
    # Each preprocessing has its own true neighbours, so their scores are not for the same question.
    apart = settings["task"] == "neighbours"
    own_steps = {name: own.where(apart, "") for name, own in steps.items()}
    identities = pd.concat([settings[list(split)], settings[list(steps)].where(apart, "", axis=0)], axis=1)
    method_keys = partial(_method_keys, settings, cells, chosen_names)
    reducers = method_keys("reducer", columns)
    is_identity = settings["reducer"] == "none"
    any_budget = [name for name in columns if name != _BUDGET]
    return {
        "corpus": corpus,
        "split": KeyMaker().column(identities, split | own_steps),
        "preprocessing": make_steps.column(settings[list(steps)], steps),
        "applied": make_steps.column(applied_values, applied),
        "condition": KeyMaker().column(settings[[*split, *steps]], split | steps),
        "reduction": reducers,
        "method": _with_quantisers(reducers, method_keys("quantiser", columns), is_identity),
        "family": _with_quantisers(reducers, method_keys("quantiser", any_budget), is_identity),
        "model": _method_keys(settings, cells, {}, "classifier", columns),
    }


def _with_quantisers(reducers: pd.Series, quantisers: pd.Series, is_identity: pd.Series) -> pd.Series:
    make, keys = KeyMaker(), []
    for reducer, quantiser, is_alone in zip(reducers, quantisers, is_identity, strict=True):
        label = quantiser.label if is_alone else f"{reducer} + {quantiser}"
        keys.append(make((reducer, quantiser), label) if quantiser.label else reducer)
    return pd.Series(keys, reducers.index, dtype=object)


def _one_spelling_per_corpus(settings: pd.DataFrame, cells: dict[str, Cell]) -> pd.DataFrame:
    """A corpus is known by its digest, under whatever path and keys it was read."""
    settings = settings.copy()
    digests = settings["cell"].map({key: cell.corpus[:8] for key, cell in cells.items()}).astype(object)
    if _DIGEST in settings:
        digests = digests.fillna(settings[_DIGEST])
    keys = [key for key in settings if key.startswith("dataset.")]
    if digests.notna().all():
        spellings = settings[keys].mask(settings[keys] == "")
        settings[keys] = spellings.groupby([settings["dataset"], settings["reading"], digests]).transform("first")
        return settings.fillna(dict.fromkeys(keys, ""))
    if _PATH in settings:
        settings[_PATH] = settings[_PATH].map(lambda path: path and os.path.normpath(path))
    return settings


def _corpus_keys(settings: pd.DataFrame, columns: list[str], cells: dict[str, Cell]) -> pd.Series:
    own = [key for key in columns if key.startswith("dataset.") and key not in (_NAME, _DIGEST)]
    naming = [_NAME] if _NAME in columns else []
    if _DIGEST in columns and _varies(settings, _DIGEST, "reading", *own, *naming):
        own.append(_DIGEST)  # only where no setting explains the difference
    from_memory = settings["cell"].isin([key for key, cell in cells.items() if cell.dataset.is_given])
    name = settings["dataset"].map(lambda name: names.shown("dataset", name))
    name = name.mask(from_memory & (settings[own] == "").all(axis=1), "your corpus")
    details = {key: _detail(settings[key], key) for key in own}
    if naming:
        name = name.mask(is_named := settings[_NAME] != "", settings[_NAME])
        corpora = settings.groupby(["dataset", *own]).ngroup()
        name_is_enough = is_named & (corpora.groupby([name, settings["reading"]]).transform("nunique") == 1)
        details = {key: text.mask(name_is_enough, "") for key, text in details.items()}
    return KeyMaker().column(settings[["dataset", *naming, *own]], details, name)


def _method_keys(
    settings: pd.DataFrame, cells: dict[str, Cell], chosen_names: dict[str, str], group: str, columns: list[str]
) -> pd.Series:
    files, own = settings[group], [key for key in columns if key.startswith(f"{group}.")]
    given = settings["cell"].isin([key for key, cell in cells.items() if getattr(cell, group).is_given])
    name = files.map(lambda name: names.shown(group, name)).mask(given, files)
    name = name.mask(files.isin(chosen_names), files.map(chosen_names))
    name = name.mask((files == ABSENT.name) & ~given & (group != "reducer"), "")
    # A user's name may be the very label of one of ours.
    details = {group: files.where(files.groupby(name).transform("nunique") > 1, "")}
    methods = [files, *(settings[key] for key in own)]
    for key in own:
        # A value goes unsaid if it is the shipped file's, nobody set it by hand, and no blank could be taken for it.
        parameter = key.partition(".")[2]
        shipped = files.map({file: spelt(flat.get(parameter)) for file, flat in shipped_flat(group).items()})
        inherited = settings["cell"].isin([cell_id for cell_id, cell in cells.items() if key not in cell.overridden])
        has_blank = (settings[key] == "").groupby(files).transform("any")
        unsaid = (settings[key] == shipped) & inherited.groupby(methods).transform("all") & ~has_blank
        # A chosen name stands alone, unless the value is needed to tell its settings apart.
        is_named = files.isin(chosen_names) & (settings[key].groupby(files).transform("nunique") == 1)
        details[key] = _detail(settings[key], key).mask(unsaid | is_named, "")
    return KeyMaker().column(settings[[group, *own]], details, name)


def _varies(settings: pd.DataFrame, key: str, *within: str) -> bool:
    """Among the cells of one file, and of equal values of the keys `within`."""
    group = key.partition(".")[0]
    owner = [group] if group in (*SETTINGS, *USUAL) and group != key else []
    if not (within or owner):
        return settings[key].nunique() > 1
    return bool(settings.groupby([*within, *owner])[key].nunique().max() > 1)


def _detail(values: pd.Series, key: str) -> pd.Series:
    if key == _PATH:
        short = values.map(lambda path: PurePath(path).name)
        return short if short.nunique() == values.nunique() else values
    if key == _BUDGET:
        return values.map(lambda value: value and f"{value} bytes")
    return values.map(lambda value: f"{key.partition('.')[2] or key}={value}" if value != "" else "")
