"""`fuzzylash export`: one setting, fitted on a whole corpus, as features and as a model."""

import argparse
import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from replication.commands.composing import compose_one
from replication.commands.grid import cell_from, with_typed_keys
from replication.commands.options import add_locations, add_metric, conditions, make_importable, user_path
from replication.errors import InputError
from replication.experiment.cell import FILE_READER
from replication.export.destination import check_free
from replication.wording import counted, in_bytes

if TYPE_CHECKING:
    from replication.analysis.tables.results import Tables
    from replication.export.exporting import Exported
    from replication.export.indexing import Indexed


def main(arguments: list[str]) -> None:
    given = _parsed(arguments)
    check_free(given.to)
    make_importable(given.config_dir)
    first = given.words[0] if given.words else "="
    given.study = user_path(first) if user_path(first).is_dir() or ("=" not in first and first[0] != "~") else None
    done, in_study = _from_study(given) if given.study else (_from_keys(given), None)
    print(f"Exported {done.cell.title.replace(' · whole', '')} to {given.to}.")
    if done.indexed:
        print(*_about_index(done.indexed, done, given.to, in_study), sep="\n")
    else:
        print(f"From the shell: fuzzylash predict {shlex.quote(str(given.to))} FILE")
        print(f"In Python: mlflow.pyfunc.load_model({str(given.to / 'model')!r}).predict([...])")


def _about_index(indexed: "Indexed", done: "Exported", folder: Path, in_study: str | None) -> Iterator[str]:
    documents, size = counted(indexed.documents, "document"), in_bytes(indexed.bytes_per_document, exact=True)
    yield f"codes.npy has {size} for each of {documents}, and ids.npy says which is which."
    if has_index := (index := folder / "index.faiss").exists():
        yield f"index.faiss holds the codes and the model, in {in_bytes(index.stat().st_size)}."
    if recall := indexed.recall:
        kept, way = recall.kept, "through index.faiss" if recall.through_index else "by searching the codes"
        yield (
            f"Among all {documents}, {way}, {counted(recall.queries, 'query')} keep {kept.mean:.1%} of their ten "
            f"nearest neighbours (95% interval {max(kept.low, 0):.1%} to {min(kept.high, 1):.1%}), or "
            f"{recall.rescored:.1%} if the full vectors rescore the top 100.{in_study or ''}"
        )
        if done.fitted_on > indexed.documents / 10:
            share = "all" if done.fitted_on >= indexed.documents else f"{done.fitted_on:,}"
            yield f"The model was fitted on {share} of these documents, so new documents and queries may keep fewer."
    yield f"For new documents: fuzzylash transform {shlex.quote(str(folder))} FILE --to codes.npy"
    if has_index and done.takes_texts:
        yield f"For full query vectors: fuzzylash transform {shlex.quote(str(folder))} FILE --queries --full --to q.npy"
    if has_index:
        yield f"To search: faiss.read_index({str(index)!r}).search(full_query_vectors, 10)"


def _parsed(arguments: list[str]) -> argparse.Namespace:
    description = (
        "Fit one setting on the whole corpus. For classification, write an MLflow model that "
        "labels raw text. For another task, write a model that transforms documents, every document's code, and a "
        "Faiss index. With a study, it takes the best setting among those that match the keys, such as bytes=32. In a "
        "study of sizes without bytes=, it takes the smallest whose interval is above 95% of the unreduced score. "
        "Without a study, it takes the keys of fuzzylash run, with one value each."
    )
    usage = "fuzzylash export [STUDY] [key=value ...] [options]"
    parser = argparse.ArgumentParser(prog="fuzzylash export", usage=usage, description=description)
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument(
        "--to", type=user_path, default=Path("export"), metavar="DIR", help="a new or empty folder (default: export)"
    )
    parser.add_argument(
        "--format",
        action="append",
        choices=("csv", "npz", "arff"),
        help="also write a classifier's features, from which the documents can partly be rebuilt; may be repeated",
    )
    add_metric(parser)
    add_locations(parser)
    return parser.parse_intermixed_args(arguments)


def _tell(text: str) -> None:
    print(text, file=sys.stderr)


def _from_study(given: argparse.Namespace) -> tuple["Exported", str | None]:
    """Also returns a sentence on the setting's neighbour recall, if the study measured that."""
    from replication.commands.recompute import chosen_cell, matching_tables, rebuildable, stored_cell
    from replication.export.choosing import check_complete, check_single_documents, first_acceptable
    from replication.export.exporting import export

    where = conditions(given.words[1:])
    tables, matching = matching_tables(given.study, where)
    check_complete(tables, where, shlex.quote(str(given.study)))

    def attempt(candidates: "Tables") -> tuple["Exported", str | None]:
        cell_id, cell = chosen_cell(candidates, given, where)
        check_single_documents(tables, cell_id, where)
        if not rebuildable({cell_id: cell}, given):
            raise InputError(f"{cell.title} cannot be exported. Choose another setting, for example with reducer=svd.")
        if cell.dataset.is_given:
            raise InputError(
                "This study's corpus was given in Python, and is not stored. Use transformer() on what compare() "
                "returned, or save the corpus to a file and sweep that."
            )
        sentence = _recall_in_study(tables, cell_id)
        cell = stored_cell(cell, given)
        if cell.dataset.target == FILE_READER and not user_path(path := str(cell.dataset.arguments["path"])).exists():
            raise InputError(f"The study's file {path} does not exist. If it has moved, name it with --corpus FILE.")
        return export(cell, given.to, tell=_tell, formats=given.format, named=where, study=given.study), sentence

    return first_acceptable(matching, attempt, _tell)


def _recall_in_study(tables: "Tables", cell_id: str) -> str | None:
    cell = tables.cells[cell_id]
    if cell.task.name != "neighbours":
        return None
    seeds = [key for key, other in tables.cells.items() if replace(other, seed=cell.seed).id == cell_id]
    recall = tables.results["neighbour_recall"][tables.results["cell"].isin([cell_id, *seeds])].mean()
    searched = tables.diagnostics.set_index("cell").get("documents", {}).get(cell_id)
    among = f" among {counted(int(searched), 'document')}" if searched else ""
    return f" The study measured {recall:.1%}{among}."


def _from_keys(given: argparse.Namespace) -> "Exported":
    if given.metric or given.corpus:
        raise InputError("--metric and --corpus apply to a study: fuzzylash export STUDY.")
    search = [f"hydra.searchpath=['file://{given.config_dir.resolve()}']"] if given.config_dir else []
    config = compose_one([*given.words, *search])
    cell = with_typed_keys(cell_from(config, config.hydra.runtime.choices, given.words), given.words)

    from replication.export.exporting import export

    adapt = config.hydra.sweeper.adapt
    return export(cell, given.to, tell=_tell, formats=given.format, named=cell.wishes.typed, adapt=adapt)
