"""Plain messages for the errors of our dependencies that a user can fix."""

import difflib
import errno
import os
import re
from pathlib import Path

from hydra.errors import HydraException, OverrideParseException
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException
from yaml import YAMLError

from replication.errors import DISK_FULL, QUOTING, InputError
from replication.features.environment import UnsetVariableError

_FORBIDDEN = (errno.EACCES, errno.EPERM, errno.EROFS)
_MAIN_KEYS = (
    "experiment task dataset tokens weighting reducer dim quantiser bytes classifier protocol reading folds seed output"
)


def explain(error: Exception) -> str | None:
    """None for an error that is a bug of ours, which should show its traceback."""
    if isinstance(error, OSError) and error.errno in DISK_FULL:
        return (
            f"No space is left to write {error.filename or 'the results'} ({error.strerror}). Free some space: a "
            "study's cache folder can go."
        )
    if isinstance(error, OSError) and error.errno in _FORBIDDEN and error.filename:
        return _forbidden(Path(error.filename), str(error.strerror))
    if isinstance(error, OverrideParseException):
        return f"Hydra cannot read {error.override!r}. Write key=value. {QUOTING}"
    if isinstance(error, MissingMandatoryValue):
        return f"{error.full_key} is required: add {error.full_key}=..."
    if isinstance(error, HydraException | OmegaConfBaseException):
        message = (str(error) or str(error.__cause__)).partition("Config search path")[0].strip()
        if unknown := re.match(r"Could not override '(.+?)'", message):
            return f"{unknown[1]} is not a key of any chosen config. {_hint(unknown[1])}"
        return re.sub(r"\n+\t", " ", message).replace("\n\n", "\n")
    return str(error) if isinstance(error, InputError | OSError | YAMLError | UnsetVariableError) else None


def _forbidden(path: Path, reason: str) -> str:
    existing = next(place for place in (path, *path.absolute().parents) if os.path.exists(place))  # noqa: PTH110
    if not os.access(existing, os.R_OK):
        return f"You have no permission to read {existing}."
    return (
        f"Cannot write {path}, because {existing} is read-only for you ({reason}). Name a folder that you may write "
        "to, with output= for run and --to for the other commands. For ui, sync or time, copy the study first."
    )


def _hint(key: str) -> str:
    if key.startswith("dataset."):
        return "For a file of your own, add dataset=custom; fuzzylash run --cfg job dataset=custom lists its keys."
    if "." not in key and (close := difflib.get_close_matches(key, _MAIN_KEYS.split(), n=1)):
        return f"Did you mean {close[0]}?"
    return f"To add a method's parameter, write +{key}=..."
