"""`fuzzylash transform`: turn new vectors or texts into an export's codes or features."""

import argparse
import sys
from functools import partial

from replication.commands.model_files import add_model_and_file, checked_keys
from replication.commands.options import user_path
from replication.errors import InputError
from replication.wording import counted


def main(arguments: list[str]) -> None:
    description = (
        "Turn each row of a file into the model's codes, or into its features if it has no quantiser. Writes a .npy "
        "file with a row for each, in the same order."
    )
    parser = argparse.ArgumentParser(prog="fuzzylash transform", description=description)
    add_model_and_file(parser)
    parser.add_argument("--to", type=user_path, required=True, metavar="FILE.npy", help="a new file")
    parser.add_argument("--floats", action="store_true", help="write the features, without quantising them")
    parser.add_argument("--queries", action="store_true", help="the same, for queries: texts get the queries' prefix")
    parser.add_argument("--full", action="store_true", help="write the texts' full embeddings, which index.faiss takes")
    given = parser.parse_intermixed_args(arguments)
    keys = checked_keys(given, "transform")
    if given.to.suffix.lower() != ".npy":
        raise InputError(f"transform writes a .npy file, so the name after --to must end in .npy; got {given.to}.")

    from replication.corpora.formats.source import Keys
    from replication.export.transforming import Wanted, transform_file

    tell = partial(print, file=sys.stderr)
    wanted = Wanted(given.floats, given.queries, given.full)
    written = transform_file(given.model, given.file, given.to, Keys(**keys), wanted, tell)
    what = "byte" if written.dtype.kind == "u" else f"{written.dtype} feature"
    print(f"Wrote {counted(len(written), 'row')} of {counted(written.shape[1], what)} to {given.to}.")
