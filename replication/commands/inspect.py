"""`fuzzylash inspect`: what is read from a corpus, and what may be wrong with it."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from replication.commands.composing import compose_one
from replication.commands.grid import cell_from, key_of
from replication.errors import Flaw, InputError
from replication.experiment.cell import FILE_READER, Cell

if TYPE_CHECKING:
    from replication.corpora.corpus import Corpus


def main(arguments: list[str]) -> None:
    description = (
        "Show what is read from a corpus: classes, lengths, vocabulary, duplicates and overlap. Nothing is run."
    )
    parser = argparse.ArgumentParser(prog="fuzzylash inspect", description=description)
    parser.add_argument("overrides", nargs="+", metavar="key=value", help="as for fuzzylash run: dataset.path=FILE …")
    overrides = parser.parse_args(arguments).overrides
    if bare := [word for word in overrides if "=" not in word]:
        raise InputError(f"Write key=value, such as dataset.path={bare[0]}.")
    if "dataset" not in map(key_of, overrides):
        overrides = ["dataset=custom", *overrides]
    config = compose_one(overrides)
    cell = cell_from(config, config.hydra.runtime.choices, overrides)

    from replication.corpora.inspection import findings, what_was_read
    from replication.experiment.methods.building import build
    from replication.experiment.task_rules import needs_stop_words, with_stop_words
    from replication.features.tokens import Tokenizer, is_encoder

    corpus = _read(cell)
    if needs_stop_words(cell, build(cell.task), isinstance(corpus.documents, list)) and corpus.classes:
        cell = with_stop_words(cell)
    notes = [f"{note} {note.remedy}" if isinstance(note, Flaw) else note for note in corpus.notes]
    print(*notes, *what_was_read(corpus), "", sep="\n", flush=True)
    tokens = build(cell.tokens)
    print(*findings(corpus, Tokenizer() if is_encoder(tokens) else tokens, config.folds), sep="\n")


def _read(cell: Cell) -> "Corpus":
    """A file without labels, or one too large to hold, is shown as far as that is possible."""
    from replication.corpora.custom import NoLabelsError
    from replication.corpora.formats.matrix import USUAL_SAMPLE, TooLargeToHoldError
    from replication.experiment.methods.building import build
    from replication.experiment.store.corpus_cache import read_corpus

    def read_with(**settings: Any) -> "Corpus":
        return _read(replace(cell, dataset=cell.dataset.with_settings(**settings)))

    is_open = cell.dataset.target == FILE_READER and cell.dataset.settings.get("keep_unlabelled") is None
    if is_open and not build(cell.task).needs_labels:
        return read_with(keep_unlabelled=True)
    try:
        return read_corpus(cell, Path())
    except NoLabelsError as error:
        if not is_open:
            raise
        print(f"It is read without labels. A task that needs them stops with this message:\n{error}\n")
        return read_with(keep_unlabelled=True)
    except TooLargeToHoldError:
        if cell.dataset.settings.get("sample") is not None:
            raise
        return read_with(sample=USUAL_SAMPLE)
