"""From the arguments of `compare` or `benchmark` to cells."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice, product
from numbers import Integral
from typing import Any

from replication.commands.composing import Sweep, compose_sweep
from replication.commands.explain import explain
from replication.commands.grid import MAX_CELLS, check_cell_count, key_of
from replication.errors import InputError
from replication.experiment.cell import ABSENT, Cell, Choice
from replication.experiment.methods.building import steps
from replication.experiment.methods.method import method_of
from replication.experiment.methods.objects import given_choice

# Hydra cannot compose an object, so these files stand in for objects until the grid is made.
_STAND_INS = {"reducer": "none", "classifier": "majority", "quantiser": "float16"}
_OPTIONAL_KEYS = ("keep_unlabelled", "unlabelled", "matrix", "group_repeats")  # of a dataset; stored only if set
_DATASET_KEYS = tuple(f"dataset.{key}" for key in ("name", "positive", "accept", *_OPTIONAL_KEYS))
_ARGUMENTS = {"task": "task", "bytes": "bytes", "dataset": "corpora", "task.distance": "distance"}  # others add an s
_OWN_ARGUMENT = {"dataset": "the documents", "output": "output=", "experiment": "reducers=, dims= and so on"}

Named = dict[str, str | list[Choice]]  # a config file's name, or an object's candidate settings


@dataclass
class Call:
    """None leaves a key as experiment=compare has it."""

    reducers: Any
    classifiers: Any
    dims: Any
    seeds: Any
    has_split: bool
    overrides: Iterable[str] | str
    quantisers: Any = None
    budgets: Any = None
    tasks: Any = None
    usual_task: str = "classify"  # if neither `tasks` nor the overrides name one
    shrinks: bool = False  # whether the defaults are those of experiment=shrink
    benchmark: str | None = None  # the experiment of `benchmark`, which has its own corpora and tasks
    corpora: Any = None  # the names of those to keep
    distance: str | None = None

    def sweep(self) -> Sweep:
        """The cells of `compare` do not have their corpus yet."""
        given = {"reducer": self.reducers, "classifier": self.classifiers, "quantiser": self.quantisers}
        methods = {group: _named(group, own) for group, own in given.items()}
        try:
            sweep = compose_sweep(self._overrides(methods))
        except Exception as error:
            if isinstance(error, InputError) or (message := explain(error)) is None:
                raise
            raise InputError(message) from None
        cells = []
        for cell in sweep.cells:
            cell = cell if self.benchmark else self._for_corpus_in_memory(cell)
            chosen = product(*(_choices(group, cell, named) for group, named in methods.items()))
            cells += [cell.with_choices(dict(zip(methods, own, strict=True))) for own in chosen]
        check_cell_count(len(cells))
        return Sweep(sweep.config, cells)

    def _for_corpus_in_memory(self, cell: Cell) -> Cell:
        if self.has_split and cell.protocol.name != "holdout":
            raise InputError(f"split= needs protocol=holdout; protocol={cell.protocol.name} would ignore it.")
        dataset = {key: value for key, value in cell.dataset.settings.items() if f"dataset.{key}" in _DATASET_KEYS}
        dataset["keep_unlabelled"] = dataset["keep_unlabelled"] or not method_of(cell.task).example.needs_labels or None
        dataset = {key: value for key, value in dataset.items() if value is not None or key not in _OPTIONAL_KEYS}
        cell = replace(cell, dataset=Choice(cell.dataset.name, {"_given_": True, **dataset}))
        return replace(cell, overridden=[key for key in cell.overridden if key != "dataset.path"])

    def _overrides(self, methods: dict[str, Named]) -> list[str]:
        ours = {"dim": _whole_numbers("dims", self.dims), "seed": _whole_numbers("seeds", self.seeds)}
        ours["bytes"] = _whole_numbers("bytes", self.budgets)
        ours["task"] = [str(name) for name in _named("task", self.tasks)]
        ours["task.distance"] = list(_named("distance", self.distance))
        ours["dataset"] = list(_named("dataset", self.corpora))
        for group, named in methods.items():
            files = [entry if isinstance(entry, str) else _STAND_INS[group] for entry in named.values()]
            ours[group] = list(dict.fromkeys(files))
        theirs = [self.overrides] if isinstance(self.overrides, str) else list(self.overrides)
        for key in map(key_of, theirs):
            if ours.get(key):
                raise InputError(f"{key} is set twice: in overrides, and by {_ARGUMENTS.get(key, key + 's')}=.")
            if (instead := _OWN_ARGUMENT.get(key.partition(".")[0])) and key not in _DATASET_KEYS:
                if self.benchmark:
                    raise InputError(f"benchmark takes no {key} in overrides. It has corpora=, output= and quick=.")
                raise InputError(f"compare takes no {key} in overrides. It has {instead} for that.")
        if self.benchmark:
            return [f"experiment={self.benchmark}", *_as_overrides(ours), *theirs]
        if self.has_split and "protocol" not in map(key_of, theirs):
            ours["protocol"] = ["holdout"]
        if not (ours["task"] or "task" in map(key_of, theirs) or (self.usual_task == "classify" and not self.shrinks)):
            ours["task"] = [self.usual_task]
        experiment = "experiment=shrink" if self.shrinks else "experiment=compare"
        return [experiment, "dataset=custom", "dataset.path=memory", *_as_overrides(ours), *theirs]


def _as_overrides(values: dict[str, list[str]]) -> list[str]:
    return [f"{key}={','.join(own)}" for key, own in values.items() if own]


def _named(group: str, given: Any) -> Named:
    """Each config file's name or object, by the name that it is shown under."""
    if given is None:
        return {}
    if isinstance(given, Mapping):
        pairs = [(str(name), entry) for name, entry in given.items()]
    else:
        is_one = isinstance(given, str) or hasattr(given, "fit") or not isinstance(given, Iterable)
        pairs = [(_default_name(entry), entry) for entry in ([given] if is_one else given)]
    if not pairs:
        raise InputError(f"{group}s is empty.")
    named: Named = {}
    first = dict(reversed(pairs))
    for name, entry in pairs:
        if name in named and not (entry is first[name] or (isinstance(entry, str) and entry == first[name])):
            raise InputError(f"Two {group}s are called {name}. Name them in a dict: {{'first': …, 'second': …}}.")
        if not name.strip() or (isinstance(entry, str) and not re.fullmatch(r"[\w./-]+", entry)):
            raise InputError(f"{group}s has {entry!r} under the name {name!r}. Give each {group} as one plain name.")
        candidates = entry if isinstance(entry, list) and entry else [entry]
        named[name] = entry if isinstance(entry, str) else [given_choice(group, name, one) for one in candidates]
    return named


def _default_name(entry: Any) -> str:
    if isinstance(entry, str | type):
        return getattr(entry, "__name__", str(entry))
    return " + ".join(type(step).__name__ for step in steps(entry))


def _choices(group: str, cell: Cell, named: Named) -> list[Choice]:
    """The files or objects of the call that this cell's file stands for."""
    composed = getattr(cell, group)
    if not named:
        return [composed]
    choices = []
    for name, entry in named.items():
        if isinstance(entry, list) and composed.name == _STAND_INS[group]:
            choices += entry
        elif entry == composed.name:
            choices.append(composed if composed == ABSENT else replace(composed, name=name))
    return choices


def _whole_numbers(name: str, given: Any) -> list[str]:
    if given is None:
        return []
    values = list(islice(given, MAX_CELLS + 1)) if isinstance(given, Iterable) else [given]
    check_cell_count(len(values))
    if not values or not all(isinstance(value, Integral) for value in values):
        raise InputError(f"{name} must be whole numbers, such as [10, 50]; got {given!r}.")
    return [str(value) for value in values]


def for_python(text: str) -> str:
    """Advice on a key, in the form that a Python call takes."""
    keys = "|".join(map(re.escape, [*_DATASET_KEYS, "references"]))
    pattern = rf"(?<![\w\"'])({keys})=([\w-]*)"
    return re.sub(pattern, lambda found: f'overrides=["{found[1]}={found[2] or "…"}"]', text)
