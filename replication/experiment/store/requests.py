"""The cells that were asked of a study. They tell which results are missing, replaced or outdated."""

import json
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from replication.experiment.cell import (
    ALL_GROUPS,
    FILE_KEYS,
    NAMING_KEYS,
    Cell,
    Choice,
    effective,
    fingerprint,
    targets,
)
from replication.features.environment import variables_in
from replication.io import storage

_OTHER_FILES = tuple(key for key in FILE_KEYS if key != "path")


@dataclass(frozen=True)
class Request:
    cell: Cell
    # Two paths of the corpus's file. The absolute one survives moving the study, and the relative one moving both.
    places: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)  # the groups whose corpus or code has since changed

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        dataset = stored["settings"]["dataset"]
        places, outdated = dataset.pop("_places_", []), dataset.pop("_outdated_", [])
        return cls(Cell.from_json(stored), places, outdated)

    def to_json(self) -> dict[str, Any]:
        """A cell's JSON. The other fields go among the dataset's settings, which are no part of its ID."""
        additions = {key: value for key, value in (("_places_", self.places), ("_outdated_", self.outdated)) if value}
        return replace(self.cell, dataset=self.cell.dataset.with_settings(**additions)).to_json()

    @cached_property
    def question(self) -> str:
        """A hash of everything that is asked for, except the corpus."""
        return fingerprint(self.cell.names, effective({**self.cell.settings, "dataset": None}))

    @cached_property
    def how_read(self) -> str:
        """A hash of the keys with which the file is read. A corpus from memory is known only by its name."""
        options = {key: value for key, value in self.cell.dataset.settings.items() if value is not None}
        if options.pop("path", None):
            options = {key: value for key, value in options.items() if key not in NAMING_KEYS}
            options |= {key: Path(str(options[key])).name for key in _OTHER_FILES if key in options}
        return fingerprint(self.cell.dataset.name, options)

    def has_origin_of(self, newer: "Request") -> bool:
        """Whether both name the same corpus. It may have been edited, or moved or renamed, but not both."""
        if self.how_read != newer.how_read:
            return False
        if not self.places or set(self.places) & set(newer.places):
            return True
        return self.cell.corpus == newer.cell.corpus and not Path(self.places[0]).exists()


def read_requests(study: Path) -> dict[str, Request]:
    """The requests by their slot. Damaged files are left out."""
    requests = {}
    for path in sorted(study.glob("requested/*.json")):
        with suppress(KeyError, TypeError, AttributeError):
            requests[path.stem] = Request.from_json(storage.read_json(path))
    return requests


def add_requests(study: Path, cells: list[Cell], adapted: bool) -> None:
    """`adapted` says that the cells' dims and weights were adjusted to their corpus."""
    stored = read_requests(study)
    asked = [Request(cell, _places(cell, study)) for cell in cells]
    sweep = _Sweep(asked, adapted)
    updated = {}
    for slot, old in stored.items():
        placed = replace(old, places=old.places or _places(old.cell, study))
        # The file of a replaced request stays, since a record whose request has no file is shown.
        if (new := sweep.successor(placed) or sweep.revised(placed)) != placed:
            updated[slot] = new
    for slot, request in (updated | {request.cell.slot: request for request in asked}).items():
        if request != stored.get(slot):
            storage.write_text(study / "requested" / f"{slot}.json", json.dumps(request.to_json()))


def withdraw_request(study: Path, slot: str, earlier: Cell | None) -> None:
    """If the request was to replace an `earlier` cell's result, that result stays marked as outdated."""
    path = study / "requested" / f"{slot}.json"
    if earlier is None:
        path.unlink()
    else:
        outdated = Request(earlier, _places(earlier, study), outdated=["dataset"])
        storage.write_text(path, json.dumps(outdated.to_json()))


class _Sweep:
    """New requests, and what they mean for an earlier one."""

    def __init__(self, requests: list[Request], adapted: bool) -> None:
        self.by_question: dict[str, list[Request]] = defaultdict(list)
        self.by_method: dict[tuple[Any, ...], list[Request]] = defaultdict(list)
        for request in requests:
            self.by_question[request.question].append(request)
            if adapted:
                self.by_method[_method(request.cell)].append(request)
        self.corpora = list({(r.how_read, *r.places): r for r in requests}.values())
        self.code = {_code_key(r.cell, group): r.cell.sources.get(group) for r in requests for group in r.cell.choices}

    def successor(self, old: Request) -> Request | None:
        # A grid that was adjusted to an earlier version of the corpus is replaced as a whole.
        refitted = [new for new in self.by_method[_method(old.cell)] if new.cell.corpus != old.cell.corpus]
        return next((new for new in self.by_question[old.question] + refitted if old.has_origin_of(new)), None)

    def revised(self, old: Request) -> Request:
        """The request with the corpus's present path and name, marked as outdated if corpus or code have changed."""
        cell, places = old.cell, old.places
        changed = dict.fromkeys(old.outdated, True)
        for group in cell.choices:
            if (key := _code_key(cell, group)) in self.code and group != "dataset":
                changed[group] = self.code[key] != cell.sources.get(group)
        for new in self.corpora:
            if old.has_origin_of(new):
                places, changed["dataset"] = new.places, new.cell.corpus != cell.corpus
            if new.cell.corpus == cell.corpus and (name := new.cell.dataset.settings.get("name")):
                cell = named(cell, name)
        return Request(cell, places, [group for group in ALL_GROUPS if changed.get(group)])


def named(cell: Cell, name: str | None) -> Cell:
    """The cell with this dataset.name, which changes no result."""
    if cell.dataset.settings.get("name") == name:
        return cell
    return replace(cell, dataset=cell.dataset.with_settings(name=name))


def as_last_requested(cell: Cell, study: Path) -> Cell:
    """The cell with the latest dataset.id, and with paths that work from here, wherever the sweep ran."""
    requests = [request for request in _latest_first(study) if request.cell.id == cell.id and request.places]
    if not requests:
        return cell
    dataset = requests[0].cell.dataset
    places = [place for name in requests[0].places if (place := (study / name).resolve()).exists()]
    return replace(cell, dataset=moved(dataset, places[0]) if places else dataset)


def moved(dataset: Choice, place: Path) -> Choice:
    """The dataset with its file at `place`. Its other files are taken from beside it, if they are there."""
    typed = Path(str(dataset.settings["path"])).expanduser()
    others = {key: _beside(dataset.settings[key], typed, place) for key in _OTHER_FILES if dataset.settings.get(key)}
    return dataset.with_settings(path=_shortest(place.resolve()), **others)


def _latest_first(study: Path) -> list[Request]:
    requests = read_requests(study)
    return [requests[slot] for slot in sorted(requests, key=lambda s: -(study / f"requested/{s}.json").stat().st_mtime)]


def _beside(other: Any, typed: Path, place: Path) -> Any:
    """Where another file of the corpus is now, if it has moved along with the one from `typed` to `place`."""
    if isinstance(other, list):
        return [_beside(one, typed, place) for one in other]
    along = (place.parent / os.path.relpath(Path(str(other)).expanduser(), typed.parent)).resolve()
    return _shortest(along) if along.exists() else other


def _shortest(path: Path) -> str:
    here = Path.cwd().resolve()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def _method(cell: Cell) -> tuple[Any, ...]:
    return *(choice.name for group, choice in cell.choices.items() if group not in ("dataset", "weighting")), cell.seed


def _code_key(cell: Cell, group: str) -> tuple[Any, ...]:
    choice = cell.choices[group]
    return group, choice.name, choice.is_given, *targets(choice.settings)


def _places(cell: Cell, study: Path) -> list[str]:
    path = cell.dataset.settings.get("path")
    if not path or variables_in(path):  # then the environment says where it is
        return []
    absolute = Path(str(path)).expanduser().resolve()
    if absolute.drive != study.resolve().drive:
        return [str(absolute)]
    return [str(absolute), os.path.relpath(absolute, study.resolve())]
