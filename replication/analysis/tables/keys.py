"""Readable labels, such that two cells with the same labels have the same settings.

corpus       the documents and labels
ground       the corpus and how it is split: all cells on one ground share folds, so they can be compared in pairs
preparation  all that precedes the reducer
context      the ground and the preparation
method       the reducer; model: the classifier
"""

import os
from pathlib import PurePath

import pandas as pd

from replication.analysis import names
from replication.analysis.tables.settings import SETTINGS, spelt
from replication.analysis.tables.traits import shipped_flat
from replication.experiment.cell import Cell

_DIGEST, _NAME, _PATH = "dataset.digest", "dataset.name", "dataset.path"


def detail_keys(settings: pd.DataFrame) -> list[str]:
    """The columns beyond the main keys, less those for which a reading's name stands."""
    keys = [name for name in settings if name not in ("cell", "reading", *SETTINGS)]
    if settings["reading"].nunique() > 1:
        return [key for key in keys if key in (_NAME, _PATH) or _varies(settings, key, "reading")]
    return [key for key in keys if not key.endswith(".source") or _varies(settings, key)]


def labels(settings: pd.DataFrame, cells: dict[str, Cell]) -> pd.DataFrame:
    """For a frame with a row per cell."""
    settings = _one_spelling_per_corpus(settings, cells)
    keys = detail_keys(settings)

    def details(*groups: str) -> list[pd.Series]:
        return [_detail(settings[key], key) for key in keys if key.partition(".")[0] in groups]

    def choice(key: str, suffix: str = "") -> list[pd.Series]:
        differs = settings.groupby("reading")[key].nunique().max() > 1
        return [settings[key] + suffix] if differs else []

    corpus = _corpus_labels(settings, keys, cells)
    reading = settings["reading"].str.replace("_", " ").where(settings["reading"] != "default", "")
    ground = _joined(settings, [corpus, reading, *choice("protocol", " protocol"), *details("protocol")])
    rest = {key.partition(".")[0] for key in keys} - {"dataset", "protocol", "reducer", "classifier"}
    preparation = _joined(settings, [*choice("tokens", " tokens"), *choice("weighting"), *details(*rest)])
    columns = {
        "corpus": corpus,
        "ground": ground,
        "preparation": preparation,
        "context": _joined(settings, [ground, preparation]),
        "method": _method_labels(settings, "reducer", keys, cells),
        "model": _method_labels(settings, "classifier", keys, cells),
    }
    return pd.DataFrame(columns)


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


def _corpus_labels(settings: pd.DataFrame, keys: list[str], cells: dict[str, Cell]) -> pd.Series:
    own = [key for key in keys if key.startswith("dataset.") and key not in (_NAME, _DIGEST)]
    if _DIGEST in keys and _varies(settings, _DIGEST, "reading", *own, *{_NAME} & set(keys)):
        own.append(_DIGEST)  # only where no setting explains the difference
    details = _joined(settings, [_detail(settings[key], key) for key in own])
    from_memory = settings["cell"].isin([key for key, cell in cells.items() if cell.dataset.is_given])
    base = settings["dataset"].map(lambda name: names.shown("dataset", name))
    base = base.mask(from_memory & (details == ""), "your corpus")
    if _NAME not in keys:
        return _bracketed(base, details)
    is_named = settings[_NAME] != ""
    base = base.mask(is_named, settings[_NAME])
    corpora = settings["dataset"] + details
    name_is_enough = is_named & (corpora.groupby([base, settings["reading"]]).transform("nunique") == 1)
    return _bracketed(base, details.mask(name_is_enough, ""))


def _method_labels(settings: pd.DataFrame, group: str, keys: list[str], cells: dict[str, Cell]) -> pd.Series:
    files = settings[group]
    given = settings["cell"].isin([key for key, cell in cells.items() if getattr(cell, group).is_given])
    base = files.map(lambda name: names.shown(group, name)).mask(given, files)
    # A user's name may be the very label of one of ours.
    details = [files.where(files.groupby(base).transform("nunique") > 1, "")]
    own = [key for key in keys if key.startswith(f"{group}.")]
    methods = [files, *(settings[key] for key in own)]
    for key in own:
        # A value goes unsaid if it is the shipped file's, nobody set it by hand, and no blank could be taken for it.
        parameter = key.partition(".")[2]
        shipped = files.map({name: spelt(flat.get(parameter)) for name, flat in shipped_flat(group).items()})
        inherited = settings["cell"].isin([cell_id for cell_id, cell in cells.items() if key not in cell.overridden])
        has_blank = (settings[key] == "").groupby(files).transform("any")
        unsaid = (settings[key] == shipped) & inherited.groupby(methods).transform("all") & ~has_blank
        details.append(_detail(settings[key], key).mask(unsaid, ""))
    return _bracketed(base, _joined(settings, details))


def _varies(settings: pd.DataFrame, key: str, *within: str) -> bool:
    """Among the cells of one file, and of equal values of the keys `within`."""
    group = key.partition(".")[0]
    owner = [group] if group in SETTINGS and group != key else []
    if not (within or owner):
        return settings[key].nunique() > 1
    return bool(settings.groupby([*within, *owner])[key].nunique().max() > 1)


def _detail(values: pd.Series, key: str) -> pd.Series:
    if key == _PATH:
        short = values.map(lambda path: PurePath(path).name)
        return short if short.nunique() == values.nunique() else values
    return values.map(lambda value: f"{key.partition('.')[2] or key}={value}" if value != "" else "")


def _joined(settings: pd.DataFrame, parts: list[pd.Series]) -> pd.Series:
    texts = [", ".join(filter(None, row)) for row in zip(*parts, strict=True)]
    return pd.Series(texts if parts else "", settings.index, dtype=object)


def _bracketed(name: pd.Series, inside: pd.Series) -> pd.Series:
    return name.where(inside == "", name + " (" + inside + ")")
