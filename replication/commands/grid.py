"""From Hydra's overrides to cells. This runs before NumPy is imported, so that a typo fails at once."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import ConfigCompositionException
from omegaconf import DictConfig, OmegaConf

from replication.commands.defaults import with_defaults
from replication.commands.hydra_adapter import JobLoader, apply_overrides, combinations
from replication.commands.resolving import resolved_settings
from replication.errors import InputError
from replication.experiment.cell import ALL_GROUPS, NAMING_KEYS, Cell, Choice, KeyPath, Wishes

MAX_CELLS = 50_000
_UNSWEPT = ("experiment", "output", "tracking_uri", "tracking_experiment", "dataset.name", "dataset.id")
_MAY_SAY_NULL = ("positive", "quote")  # Hydra reads null as no value, and a label may be spelt that way
_UNLESS = "_unless_"  # in a grid: it is left out if the command line sets one of these keys
_IF = "_if_"  # in a grid: it is left out unless the command line sets one of these keys
_PLAIN_VALUES = ("dim", "seed", "bytes")
Result = TypeVar("Result")


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def is_parameter(override: str) -> bool:
    """Whether it sets a key inside one of the groups, such as reducer.tol."""
    group, dot, _ = key_of(override).partition(".")
    return bool(dot) and group in ALL_GROUPS


def as_typed(overrides: Any) -> list[str]:
    """The entries of hydra.overrides. Reading them in the usual way would resolve any ${...} in them."""
    return [str(text) for text in OmegaConf.to_container(overrides, resolve=False) or []]


def with_parameters_deferred(compose: Callable[[list[str]], Result], arguments: list[str]) -> Result:
    """Hydra first composes a config without the swept keys, so dataset.path would meet the default dataset.

    If that fails, each parameter is passed as a sweep of one value, which Hydra leaves to the sweeper.
    """
    try:
        return compose(arguments)
    except ConfigCompositionException:
        deferred = [_as_sweep(text) if is_parameter(text) else text for text in arguments]
        if deferred == arguments:
            raise
    return compose(deferred)


def expand(loader: ConfigLoader, master: DictConfig, arguments: list[str]) -> list[Cell]:
    """The cells of all grids, each with the command line's keys in place of its own."""
    parser = OverridesParser.create(config_loader=loader)
    jobs: list[list[str]] = []
    for texts in _grids(master.hydra.sweeper, arguments, parser):
        overrides = parser.parse_overrides(texts)
        check_cell_count(len(jobs) + math.prod(map(_count_values, overrides)))
        for override in overrides:
            _check_sweepable(override)
        jobs += combinations(overrides)
    composer = _Composer(loader, master, jobs)
    cells = [with_typed_keys(composer.cell(job), arguments) for job in jobs]
    cells = [cell for cell in cells if all(cell.names[group] in names for group, names in cell.only.items())]
    if not cells:
        raise InputError("The grid is empty: check its ranges, and that the chosen reading= applies to these cells.")
    return cells


def _grids(sweeper: DictConfig, arguments: list[str], parser: OverridesParser) -> Iterator[list[str]]:
    """The overrides of each grid that applies.

    For a key in `selects`, a typed value goes to the grids that list it. A value that none lists goes to all.
    """
    grids = [{**sweeper.params, **part} for part in sweeper.grids or [{}]]
    typed = {key_of(text): text for text in arguments}
    selecting = {key: _values(parser, typed[key]) for key in sweeper.selects if key in typed}
    listed = [{key: _values(parser, f"{key}={grid[key]}") for key in selecting} for grid in grids]
    for grid, own in zip(grids, listed, strict=True):
        if typed.keys() & set(grid.get(_UNLESS, ())) or (_IF in grid and not typed.keys() & set(grid[_IF])):
            continue
        selected = {
            key: [value for value in values if value in own[key] or not any(value in one[key] for one in listed)]
            for key, values in selecting.items()
        }
        if all(selected.values()):
            texts = [f"{key}={value}" for key, value in grid.items() if key not in (_UNLESS, _IF)]
            yield _last_of_each([*texts, *arguments, *(f"{key}={','.join(some)}" for key, some in selected.items())])


def _values(parser: OverridesParser, text: str) -> list[str]:
    return [job[0].partition("=")[2] for job in combinations(parser.parse_overrides([text]))]


def with_typed_keys(cell: Cell, arguments: Sequence[str]) -> Cell:
    """A budget that the user gives also replaces the dims of an experiment's grid."""
    typed = frozenset(map(key_of, arguments))
    is_open = "dim" not in typed and ("bytes" in typed or cell.wishes.leaves_dim_open)
    return replace(cell, wishes=replace(cell.wishes, typed=typed, leaves_dim_open=is_open))


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"The sweep has more than the limit of {MAX_CELLS:,} cells. Check its ranges, or split it.")


def cell_from(config: DictConfig, choices: Any, overrides: Sequence[str]) -> Cell:
    for key, least in (("dim", 1), ("seed", 0), ("shared_rank", 1), ("decimals", 0), ("bytes", 1)):
        value = config[key]
        if not (type(value) is int and least <= value < 2**32) and not (value is None and key in ("decimals", "bytes")):
            raise InputError(f"{key} must be a whole number from {least} up; got {value!r}.")
    if not isinstance(config.references, bool):
        raise InputError(f"references must be true or false; got {config.references!r}.")
    overridden = [key_of(text) for text in overrides if is_parameter(text) or key_of(text) == "decimals"]
    chosen: dict[str, Any] = {}
    for group in ALL_GROUPS:
        if group == "quantiser" and not config.get(group):
            continue
        if "_target_" not in config.get(group, {}):
            raise InputError(f"{group}/{choices.get(group)}.yaml has no _target_.")
        settings = resolved_settings(config, group)
        for key, value in config.get("where_present", {}).get(group, {}).items():
            if key in settings and f"{group}.{key}" not in overridden:
                settings[key] = value
        dim_at = _dim_places(OmegaConf.to_container(config[group])) if group == "reducer" else None
        # A method that an experiment defines itself, in place of a file, goes by the experiment's name.
        name = choices.get(group) or str(choices.get("experiment")).rpartition("/")[2]
        chosen[group] = Choice(name, settings, dim_at=dim_at)
    if chosen["dataset"].is_users_corpus:
        typed = [key for key in _MAY_SAY_NULL if f"dataset.{key}" in overridden]
        nulls = {key: "null" for key in typed if chosen["dataset"].settings.get(key) is None}
        chosen["dataset"] = chosen["dataset"].with_settings(**nulls)
    if not any(key_of(text).partition(".")[0] in ("protocol", "folds") for text in overrides):
        chosen["protocol"] = replace(chosen["protocol"], is_default=True)
    return Cell(
        **with_defaults(chosen),  # type: ignore[arg-type]
        dim=config.dim,
        seed=config.seed,
        decimals=config.decimals,
        reading=choices.get("reading"),
        overridden=[key for key in overridden if key.removeprefix("dataset.") not in NAMING_KEYS],
        only={group: list(names) for group, names in config.get("only", {}).items()},
        published=_published(config),
        wishes=Wishes(config.bytes, "dim" not in map(key_of, overrides), config.references),
    )


def _published(config: DictConfig) -> dict[str, Any] | None:
    if config.get("published", {}).get("score") is None:
        return None
    stated: Any = OmegaConf.to_container(config.published, resolve=True)
    for key in ("score", "tolerance"):
        if type(stated[key]) not in (int, float):
            raise InputError(f"published.{key} must be a number, such as 0.95; got {stated[key]!r}.")
    return stated


class _Composer:
    """Composes once for each set of files, and then sets each job's values."""

    def __init__(self, loader: ConfigLoader, master: DictConfig, jobs: Sequence[Sequence[str]]) -> None:
        job_loader = JobLoader(loader, master)
        self._parse, self._of_files = job_loader.parse, cache(job_loader.compose)
        self._in_full = partial(loader.load_sweep_config, master)
        self._with_parameters = cache(self._apply)
        self._budgets: dict[tuple[str, ...], Any] = {}
        asked = {(_files(job), key_of(text)) for job in jobs for text in job if is_parameter(text)}
        self._declared = {key for files, key in asked if self._has(files, key)}

    def cell(self, job: Sequence[str]) -> Cell:
        files = _files(job)
        parameters = tuple(self._applicable(files, [text for text in job if is_parameter(text)]))
        config = self._with_parameters(files, parameters)
        # The config serves many jobs, and one that sets no budget must not get the last one's.
        config.bytes = self._budgets.setdefault(files, config.bytes)
        for text in job:
            if _is_plain(text):
                config[key_of(text)] = self._parse(text).value()
        applied = [text for text in job if text in files + parameters or _is_plain(text)]
        return cell_from(config, config.hydra.runtime.choices, applied)

    def _applicable(self, files: tuple[str, ...], parameters: list[str]) -> Iterator[str]:
        """A key that only some of the swept files have goes to those, unless + adds it to every method."""
        for text in parameters:
            key = key_of(text)
            if key not in self._declared or (text.startswith("+") and not key.startswith("dataset.")):
                yield text
            elif self._has(files, key):
                yield text.lstrip("+")

    def _has(self, files: tuple[str, ...], key: str) -> bool:
        parent, _, name = key.rpartition(".")
        node = OmegaConf.select(self._of_files(files), parent)
        return OmegaConf.is_list(node) or (OmegaConf.is_dict(node) and name in list(node))

    def _apply(self, files: tuple[str, ...], parameters: tuple[str, ...]) -> DictConfig:
        if "${hydra" in str(parameters):
            return self._in_full([*files, *parameters])
        config = deepcopy(self._of_files(files)) if parameters else self._of_files(files)
        apply_overrides([self._parse(text) for text in parameters], config)
        return config


def _last_of_each(overrides: list[str]) -> list[str]:
    """Of several values for a key, the last typed counts. The plain values always exist, so ++ adds nothing to them."""
    last: dict[str, str] = {}
    for text in overrides:
        text = text.removeprefix("++") if key_of(text) in _PLAIN_VALUES else text
        last.pop(text.partition("=")[0], None)
        last[text.partition("=")[0]] = text
    return list(last.values())


def _count_values(override: Override) -> int:
    if not override.is_discrete_sweep():
        return 1
    return sum(1 for _ in islice(override.sweep_iterator(), MAX_CELLS + 1))


def _is_plain(override: str) -> bool:
    return override.partition("=")[0] in _PLAIN_VALUES


def _files(job: Sequence[str]) -> tuple[str, ...]:
    return tuple(text for text in job if not (is_parameter(text) or _is_plain(text)))


def _as_sweep(override: str) -> str:
    key, _, value = override.partition("=")
    if not value or key.startswith("~") or OverridesParser.create().parse_override(override).is_sweep_override():
        return override
    return f"{key}=choice({value})"


def _check_sweepable(override: Override) -> None:
    key = override.key_or_group
    if not override.is_sweep_override():
        return
    if key in _UNSWEPT and len(list(override.sweep_string_iterator())) > 1:
        raise InputError(f"{key} takes one value. Run one command for each.")
    if key in ("dataset.path", "dataset.test") and Path(path := (override.input_line or "").partition("=")[2]).exists():
        raise InputError(f"Hydra reads a comma as a list. Quote the path twice: \"{key}='{path}'\"")


def _dim_places(unresolved: Any) -> list[KeyPath] | None:
    """Where a reducer's file says ${dim}. None if it never does, and empty if that is part of a longer value."""
    mentions = {path: value for path, value in _leaves(unresolved, ()) if re.search(r"(?<!\\)\$\{dim}", str(value))}
    if not mentions:
        return None
    return list(mentions) if set(mentions.values()) == {"${dim}"} else []


def _leaves(node: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _leaves(child, (*path, key))
    else:
        yield path, node
