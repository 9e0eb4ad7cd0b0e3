"""Keeping the user's folders out of what people share: reports, tables and MLflow get only a file's name."""

import os
import re
import shlex
from collections.abc import Iterable
from pathlib import PurePath

_PATH_IN_TEXT = re.compile(r"""(?<![\w:/.~*<>-])~?/[^\s'",\[\]]+""")


def is_absolute(value: object) -> bool:
    return isinstance(value, str) and (PurePath(value).is_absolute() or value.startswith("~/"))


def is_local_path(value: object) -> bool:
    """For a setting of unknown meaning. A pattern or a route such as /v1/embeddings starts at no folder of ours."""
    if not is_absolute(value):
        return False
    parts = PurePath(str(value)).parts
    return len(parts) > 2 and (parts[0] == "~" or os.path.isdir(PurePath(*parts[:2])))  # noqa: PTH112 (any text)


def without_folders(text: str, paths: Iterable[str] = ()) -> str:
    """Each absolute path becomes its last part. One that holds spaces or commas is found only if it is in `paths`."""
    for path in sorted(paths, key=len, reverse=True):
        text = text.replace(path, PurePath(path).name)
    return _PATH_IN_TEXT.sub(lambda found: PurePath(found[0]).name if is_local_path(found[0]) else found[0], text)


def command_without_folders(command: str, paths: Iterable[str]) -> str:
    try:
        words = shlex.split(command)
    except ValueError:  # someone has edited it
        return without_folders(command, paths)
    values = [word.partition("=")[2].strip("'\"") for word in words]
    paths = [*paths, *filter(is_local_path, values)]
    shown = [without_folders(word, paths) for word in words]
    return command if shown == words else shlex.join(shown)
