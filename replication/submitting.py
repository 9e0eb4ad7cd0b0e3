"""Making an entry for the leaderboard from a study of the benchmark."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import yaml

from replication.analysis import names
from replication.analysis.compare.by_task import with_validated_settings
from replication.analysis.compare.view import View
from replication.analysis.tables.benchmark import check_protocol, shipped_tables
from replication.analysis.tables.merging import merged
from replication.analysis.tables.results import Tables
from replication.analysis.tables.submissions import ENTRY_FILE, read_submission
from replication.errors import InputError
from replication.experiment.cell import Cell, Choice
from replication.experiment.methods.user_code import source_digest, source_files
from replication.experiment.shipped import CONF, shipped_settings
from replication.features.environment import as_interpolations, map_texts, variables_in
from replication.io import storage

_GROUPS = ("reducer", "quantiser")


@dataclass
class Submission:
    method: str  # the name of its file
    tables: Tables
    notes: list[str]

    @classmethod
    def of(cls, study: Tables, method: str | None) -> Self:
        check_protocol(study, shipped_tables())
        if study.about.missing or study.about.outdated:
            raise InputError("The study has cells that failed, have not run or are outdated. Run its sweep again.")
        own = {(group, getattr(cell, group).name) for cell in study.cells.values() for group in _GROUPS}
        files = sorted(name for group, name in own if name not in shipped_settings(group))
        if not files:
            raise InputError("The study has only methods that ship with fuzzylash. Run it with a file of your own.")
        if method not in files and (method or len(files) > 1):
            raise InputError(f"Choose the method to submit with --method. The study has {names.enumerated(files)}.")
        method = method or files[0]
        ids = [key for key, cell in study.cells.items() if method in (cell.reducer.name, cell.quantiser.name)]
        view, notes = with_validated_settings(View.of(study.where({"cell": ids})))
        if view.settings.groupby(["reducer", "quantiser", "is_pretrained"])["family"].nunique().max() > 1:
            raise InputError(notes[0].removeprefix("Warning: "))
        cells = {key: study.cells[key] for key in view.settings["cell"]}
        if any(choice.is_given for cell in cells.values() for choice in cell.choices.values()):
            raise InputError(f"{method} was given as an object, which nobody else could run. Put it in a config file.")
        return cls(method, merged(replace(study, cells=cells), Tables(study.results[:0])), notes)

    def write(self, folder: Path, said: dict[str, str]) -> None:
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Remove it, or choose another folder with --to.")
        files = {ENTRY_FILE: _as_yaml(said), **self.tables.files(), **self._config_folder()}
        for name, data in files.items():
            storage.write_bytes(folder / name, data)

    def _config_folder(self) -> dict[str, bytes]:
        """A file for each choice that the package lacks, from the settings that ran, and the user's modules."""
        files = {}
        for (group, name), cells in _users_choices(self.tables).items():
            choice = cells[0].choices[group]
            if not choice.is_pretrained and not _has_same_code(choice):
                raise InputError(
                    f"The code of {group}={name} is not the code that ran, or was not found. Pass its folder as "
                    "--config-dir, or run the sweep again if you have edited it."
                )
            files[f"conf/{group}/{name}.yaml"] = _as_yaml(_file_content(group, cells))
            for module, path in source_files(choice.settings).items():
                if "site-packages" not in path.parts:
                    ending = "/__init__.py" if path.stem == "__init__" else path.suffix
                    files[f"conf/{module.replace('.', '/')}{ending}"] = path.read_bytes()
        return files


def check_entry(folder: Path) -> None:
    """The files that others will read and run must be the ones that gave the entry's results."""
    tables = read_submission(folder)
    check_protocol(tables, shipped_tables())
    if tables.about.outdated or "from_benchmark" in tables.results:
        raise InputError(f"{folder} has results that are marked as outdated, or as the benchmark's. Submit it again.")
    for (group, name), cells in _users_choices(tables).items():
        path = folder / "conf" / group / f"{name}.yaml"
        written = yaml.safe_load(path.read_bytes())
        if not all(_is_file_of(written, cell, group) for cell in cells):
            raise InputError(f"{path} does not hold the settings that gave the entry's results.")
        for choice in (cell.choices[group] for cell in cells):
            if not choice.is_pretrained and not _has_same_code(choice):
                raise InputError(
                    f"The code of {group}={name} is not the code that gave the entry's results, or was not found. "
                    f"Pass --config-dir {folder / 'conf'}."
                )


def _users_choices(tables: Tables) -> dict[tuple[str, str], list[Cell]]:
    """The cells of each group and file that the package lacks."""
    users: dict[tuple[str, str], list[Cell]] = {}
    for cell in tables.cells.values():
        for group, choice in cell.choices.items():
            if choice.name != "none" and not (CONF / group / f"{choice.name}.yaml").is_file():
                users.setdefault((group, choice.name), []).append(cell)
    return users


def _has_same_code(choice: Choice) -> bool:
    """A source starts with the digest of the code. Those of data files and of the environment's values may follow."""
    digests = choice.source.split("+") if choice.source else []
    if variables_in(choice.settings):
        digests.pop()
    return next(iter(digests), None) == source_digest(choice.settings)


def _file_content(group: str, cells: list[Cell]) -> Any:
    settings = [cell.without_folders().choices[group].settings for cell in cells]
    return as_interpolations(_with_open_size(settings, cells))


def _is_file_of(written: Any, cell: Cell, group: str) -> bool:
    followed: dict[str, Any] = {"${dim}": cell.dim, "${bytes}": cell.quantiser.settings.get("n_bytes")}
    return map_texts(lambda text: followed.get(text, text), written) == as_interpolations(cell.choices[group].settings)


def _with_open_size(values: list[Any], cells: list[Cell]) -> Any:
    """One value from that of each cell. What follows their dim or their bytes is written as ${dim} or ${bytes}."""
    first = values[0]
    if isinstance(first, dict):
        return {key: _with_open_size([one[key] for one in values], cells) for key in first}
    if isinstance(first, list):
        return [_with_open_size(list(own), cells) for own in zip(*values, strict=False)]
    if len(set(map(repr, values))) > 1:
        if values == [cell.quantiser.settings.get("n_bytes") for cell in cells]:
            return "${bytes}"
        if values == [cell.dim for cell in cells]:
            return "${dim}"
    return first


def _as_yaml(value: Any) -> bytes:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True).encode()
