"""`fuzzylash errors`: a study's held-out mistakes, with their texts."""

import argparse
from pathlib import Path

from replication.commands.options import add_metric, add_stored_study, conditions, user_path
from replication.errors import InputError, Quoting
from replication.wording import counted

_SHOWN = 5


def main(arguments: list[str]) -> None:
    description = "Write the held-out mistakes of a study's best setting, and the documents that nearly all get wrong."
    parser = argparse.ArgumentParser(prog="fuzzylash errors", description=description)
    add_stored_study(parser)
    parser.add_argument("where", nargs="*", metavar="key=value", help="another setting, or dataset.id=COLUMN")
    add_metric(parser)
    parser.add_argument("--to", type=user_path, metavar="DIR", help="default: STUDY/errors")
    given = parser.parse_intermixed_args(arguments)

    from replication.analysis.compare.view import View
    from replication.analysis.documents import NEARLY_ALL, mistakes
    from replication.commands.recompute import chosen_cell, fresh_planner, matching_tables, stored_cell
    from replication.corpora.inspection import excerpt
    from replication.io.own_files import OwnFiles
    from replication.io.spreadsheet import to_csv

    where = conditions(given.where)
    tables, matching = matching_tables(given.study, where)
    cell_id, cell = chosen_cell(matching, given, where)
    if cell.task.name != "classify":
        raise InputError(f"errors is for task=classify. For task={cell.task.name}, use load_predictions in Python.")
    if (study := tables.records) is None:
        raise InputError(f"{given.study} has no records, and only those hold predictions. Name a sweep's output.")
    with fresh_planner(given.study, quiet=True) as planner:
        corpus = planner.stored_corpus(stored_cell(cell, given, ("dataset",)))
    corpus.originals = corpus.originals or study.originals(cell.corpus)
    found = mistakes(study, View.of(tables), cell_id, corpus)

    folder = given.to or study.folder / "errors"
    written = {"mistakes.csv": found.of_cell, "missed_by_nearly_all.csv": found.of_nearly_all}
    files = OwnFiles(folder, lambda name: _has_our_header(folder / name))
    files.write({name: to_csv(table).encode() for name, table in written.items()})
    print(f"{cell.title} gets {len(found.of_cell):,} of {found.held_out:,} wrong: {folder / 'mistakes.csv'}")
    for row in found.of_cell[:_SHOWN].to_dict("records"):
        print(" ", Quoting(f"{row['truth']!r}, predicted as {row['predicted']!r}:", excerpt(row.get("text", ""))))
    if found.cells == 1:  # nearly all would be this one again
        return
    print(
        f"At least {NEARLY_ALL:.0%} of {counted(found.cells, 'cell')} get "
        f"{counted(len(found.of_nearly_all), 'document')} wrong. "
        f"Such documents are hard, or wrongly labelled: {folder / 'missed_by_nearly_all.csv'}"
    )


def _has_our_header(path: Path) -> bool:
    header = path.read_bytes().partition(b"\n")[0]
    return b",truth,predicted," in header and header.endswith((b",missed_by", b",missed_by,text"))
