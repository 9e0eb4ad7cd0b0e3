"""`fuzzylash predict`: label a file with an exported model."""

import argparse
import io
import sys
from functools import partial

from replication.commands.model_files import add_model_and_file, checked_keys
from replication.commands.options import user_path


def main(arguments: list[str]) -> None:
    description = "Label each document of a file or folder. Writes CSV: its id, its line, the label, and probabilities."
    parser = argparse.ArgumentParser(prog="fuzzylash predict", description=description)
    add_model_and_file(parser)
    parser.add_argument("--to", type=user_path, metavar="FILE", help="a new file (default: the standard output)")
    given = parser.parse_intermixed_args(arguments)
    keys = checked_keys(given, "predict")

    from replication.corpora.formats.source import Keys
    from replication.export.predicting import label_file
    from replication.io import storage
    from replication.io.spreadsheet import to_csv

    table = label_file(given.model, given.file, Keys(**keys), partial(print, file=sys.stderr))
    if given.to:
        with storage.creating(given.to) as file:
            file.write(to_csv(table, digits=6).encode())
        print(f"Wrote {len(table):,} rows to {given.to}.")
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # it is a file's content, in which no character may be respelt
        print(to_csv(table, digits=6), end="")
