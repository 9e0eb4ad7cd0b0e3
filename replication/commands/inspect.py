"""`fuzzylash inspect`: what is read from a corpus, and what may be wrong with it."""

import argparse
from pathlib import Path

from replication.commands.composing import compose_one
from replication.commands.grid import cell_from, key_of
from replication.errors import InputError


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
    from replication.experiment.store.corpus_cache import read_corpus
    from replication.features.tokens import Tokenizer, is_encoder

    corpus = read_corpus(cell, Path())
    print(*corpus.notes, *what_was_read(corpus), "", sep="\n", flush=True)
    tokens = build(cell.tokens)
    print(*findings(corpus, Tokenizer() if is_encoder(tokens) else tokens, config.folds), sep="\n")
