"""What a leaderboard says of each method: what it is, its settings, its source, and whose it is."""

from dataclasses import dataclass
from typing import Any

from replication.analysis.compare.entries import CONSTANT, Entries
from replication.analysis.compare.view import View, by
from replication.analysis.tables.keys import Key
from replication.analysis.tables.traits import Flat
from replication.report.styles import users_cells
from replication.report.wording import read_yaml, say

OURS, YOURS = "ours", "yours"
_TUNED = "_tuned"
_UNSAID = ("n_components", "k", "n_bytes", "random_state", "accept_sparse", "advise", "compatibility_layout")
_PLUMBING = ("make_pipeline", "get_method", "FunctionTransformer")


@dataclass
class Note:
    about: str
    settings: str
    source: str
    owner: str  # OURS, YOURS or ""


def notes(entries: Entries) -> dict[Key, Note]:
    view, found = entries.view, {}
    users = set(users_cells(view)["cell"])
    first = entries.cells.drop_duplicates("entry")
    for entry, cell, reducer, quantiser in first[["entry", "cell", "reducer", "quantiser"]].to_numpy():
        files = {"reducer": reducer, "quantiser": quantiser}
        if quantiser == "none" or reducer == "none":
            del files["quantiser" if quantiser == "none" else "reducer"]
        said = [view.tables.about.entries.get(file) or _shipped(group, file) for group, file in files.items()]
        is_ours = any(one.get("ours") for one in said)
        sources = [" ".join(filter(None, [one.get("authors"), one.get("citation"), one.get("source")])) for one in said]
        found[entry] = Note(
            " ".join(filter(None, (one.get("about") for one in said))),
            "; ".join(filter(None, (_settings(view.parameters[cell][group]) for group in files))),
            "; ".join(filter(None, [*sources, "this project" * is_ours])),
            YOURS if cell in users else OURS * is_ours,
        )
        if entries.kinds[entry] == CONSTANT:
            found[entry] = Note("Always the commonest class.", "", "", "")
    return found


def names_with_owners(entries: Entries) -> dict[Key, str]:
    return {entry: f"{entry} ({note.owner})" if note.owner else str(entry) for entry, note in notes(entries).items()}


def users_entries(entries: Entries) -> set[Key]:
    return set(entries.ranked["entry"][entries.ranked["cell"].isin(users_cells(entries.view)["cell"])])


def highlighted(entries: Entries) -> set[Key]:
    """Those that the user named, or else all of the user's."""
    return set(entries.ranked["entry"][entries.ranked["has_chosen_name"]]) or users_entries(entries)


def recipes(entries: Entries, size: int) -> dict[Key, str]:
    """What a quantised entry's reducer does at this size, such as "SVD to 128"."""
    cells, found = entries.ranked[(entries.ranked["size"] == size) & (entries.ranked["dim"] > 0)], {}
    for entry, reduction, of_entry in by(cells, "entry", "reduction"):
        dims = dict.fromkeys(map(str, of_entry["dim"].agg(["min", "max"])))
        found[entry] = f"{reduction} to {'–'.join(dims)}"
    return found


def classifier_settings(view: View) -> str:
    described = {}
    for cell, model in view.cells.drop_duplicates("model")[["cell", "model"]].to_numpy():
        flat = view.parameters[cell]["classifier"]
        if _settings(flat):
            described[model] = _settings(flat) + (", on standardised features" if flat.get("_standardize_") else "")
    return say("curves.classifiers", classifiers=described)


def _shipped(group: str, file: str) -> dict[str, Any]:
    known = read_yaml("method_notes.yaml")[group]
    if file not in known and (plain := known.get(file.removesuffix(_TUNED))):
        return plain | {"about": f"{plain['about']} Its settings were chosen on the development corpora."}
    return known.get(file, {})


def _settings(flat: Flat) -> str:
    """Each class, followed by its parameters. The size is left out, since it is the leaderboard's."""
    words = []
    for key, value in flat.items():
        name = key.rpartition(".")[2]
        if name in ("_target_", "path"):
            words.append(str(value).rpartition(".")[2])
        elif not name.startswith("_") and name not in _UNSAID:
            words.append(f"{name}={value}")
    return ", ".join(word for word in words if word not in _PLUMBING)
