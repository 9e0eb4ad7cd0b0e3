"""An entry for the leaderboard: a folder with a method's tables, its config and code, and who made it."""

from pathlib import Path

import yaml

from replication.analysis.tables.results import Tables
from replication.errors import InputError

ENTRY_FILE = "entry.yaml"
FIELDS = ("method", "name", "authors", "citation", "about")
_REQUIRED = ("method", "name", "authors")


def read_submission(folder: Path) -> Tables:
    path = folder / ENTRY_FILE
    try:
        said = yaml.load(path.read_bytes(), yaml.BaseLoader)  # which reads every value as text
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(said, dict) or not all(isinstance(said.get(key, ""), str) for key in FIELDS):
        raise InputError(f"{path} must give one text for each of {', '.join(FIELDS)}.")
    if lacking := [key for key in _REQUIRED if not said.get(key, "").strip()]:
        raise InputError(f"Fill in {' and '.join(lacking)} in {path}.")
    tables = Tables.read(folder)
    if others := [
        cell for cell in tables.cells.values() if said["method"] not in (cell.reducer.name, cell.quantiser.name)
    ]:
        raise InputError(f"{path} is for {said['method']}, but the folder also has results for {others[0].title}.")
    tables.about.entries = {said["method"]: {key: said.get(key, "") for key in FIELDS[1:]}}
    return tables
