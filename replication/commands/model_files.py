"""The arguments of the commands that apply an exported model to a file."""

import argparse
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser

from replication.commands.options import user_path
from replication.errors import InputError

_KEYS = (
    "text",
    "vectors",
    "id",
    "ids",
    "ignore",
    "rows",
    "format",
    "encoding",
    "sheet",
    "delimiter",
    "quote",
    "header",
)


def add_model_and_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=user_path, help="a folder from fuzzylash export. Loading it runs its code")
    parser.add_argument("file", type=user_path, help="in any format that fuzzylash run reads; it needs no labels")
    parser.add_argument("keys", nargs="*", metavar="dataset.key=value", help=f"how to read it: {', '.join(_KEYS)}")


def checked_keys(given: argparse.Namespace, command: str) -> dict[str, Any]:
    """The keys by which the file is read. The file must exist, and that after --to must not."""
    keys: dict[str, Any] = {}
    for override in OverridesParser.create().parse_overrides(given.keys):
        if (key := override.key_or_group.removeprefix("dataset.")) not in _KEYS or override.is_sweep_override():
            offer = ", ".join(f"dataset.{name}" for name in _KEYS)
            raise InputError(f"{command} does not take {override.input_line}. It takes one value for each of {offer}.")
        keys[key] = "null" if (key, override.value()) == ("quote", None) else override.value()
    if not given.file.exists():
        raise InputError(f"{given.file} does not exist.")
    if given.to:
        from replication.io.storage import check_is_new

        check_is_new(given.to)
    return keys
