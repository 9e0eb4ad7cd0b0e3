"""`fuzzylash submit`: write an entry for the leaderboard, which a pull request can add."""

import argparse
import shlex
from pathlib import Path

from replication.commands.options import make_importable, user_path


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="fuzzylash submit", description="Write an entry for the leaderboard. Nothing is sent anywhere."
    )
    parser.add_argument("study", type=user_path, help="the output folder of experiment=benchmark")
    parser.add_argument("--config-dir", type=user_path, metavar="DIR", help="the folder of your method")
    parser.add_argument("--method", metavar="FILE", help="your reducer or quantiser, if the study has several")
    parser.add_argument("--name", help="on the leaderboard (default: the name of its file)")
    parser.add_argument("--authors", default="")
    parser.add_argument("--citation", default="", help="a paper or an address")
    parser.add_argument("--about", default="", help="one sentence on what it does")
    parser.add_argument("--to", type=user_path, metavar="DIR", help="default: entries/METHOD")
    given = parser.parse_args(arguments)
    make_importable(given.config_dir or Path.cwd())

    from replication.analysis.tables.collect import open_tables
    from replication.analysis.tables.submissions import ENTRY_FILE, FIELDS
    from replication.submitting import Submission

    entry = Submission.of(open_tables(given.study), given.method)
    said = {key: getattr(given, key) for key in FIELDS} | {"method": entry.method, "name": given.name or entry.method}
    entry.write(folder := given.to or Path("entries", entry.method), said)
    print(*entry.notes, f"Wrote {folder}.", sep="\n")
    if not given.authors.strip():
        print(f"Fill in authors, and any citation, in {folder / ENTRY_FILE}.")
    print(f"Check it: {shlex.join(['fuzzylash', 'verify', str(folder), '--config-dir', str(folder / 'conf')])}")
    print(f"Then add it to the repository as reports/entries/{entry.method}, in a pull request.")
