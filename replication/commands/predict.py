"""`fuzzylash predict`: label a file with an exported model."""

import argparse
import io
import sys
from functools import partial
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser

from replication.commands.options import user_path
from replication.errors import InputError

_KEYS = ("text", "id", "ignore", "format", "encoding", "sheet", "delimiter", "quote", "header")


def main(arguments: list[str]) -> None:
    description = "Label each document of a file or folder. Writes CSV: its id, its line, the label, and probabilities."
    parser = argparse.ArgumentParser(prog="fuzzylash predict", description=description)
    parser.add_argument("model", type=user_path, help="a folder from fuzzylash export. Loading it runs its code")
    parser.add_argument("file", type=user_path, help="in any format that fuzzylash run reads; it needs no labels")
    parser.add_argument("keys", nargs="*", metavar="dataset.key=value", help=f"how to read it: {', '.join(_KEYS)}")
    parser.add_argument("--to", type=user_path, metavar="FILE", help="a new file (default: the standard output)")
    given = parser.parse_intermixed_args(arguments)
    keys: dict[str, Any] = {}
    for override in OverridesParser.create().parse_overrides(given.keys):
        if (key := override.key_or_group.removeprefix("dataset.")) not in _KEYS or override.is_sweep_override():
            offer = ", ".join(f"dataset.{name}" for name in _KEYS)
            raise InputError(f"predict does not take {override.input_line}. It takes one value for each of {offer}.")
        keys[key] = "null" if (key, override.value()) == ("quote", None) else override.value()
    if not given.file.exists():
        raise InputError(f"{given.file} does not exist.")
    if given.to and given.to.exists():
        raise InputError(f"{given.to} exists. Choose another --to, or remove it.")

    from replication.corpora.formats.table import Keys
    from replication.export.predicting import label_file
    from replication.io import storage
    from replication.io.spreadsheet import to_csv

    table = label_file(given.model, given.file, Keys(**keys), partial(print, file=sys.stderr))
    if given.to:
        storage.write_text(given.to, to_csv(table, digits=6))
        print(f"Wrote {len(table):,} rows to {given.to}.")
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # it is a file's content, in which no character may be respelt
        print(to_csv(table, digits=6), end="")
