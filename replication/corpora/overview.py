"""What was read from a user's corpus, in words."""

import numpy as np

from replication.corpora.corpus import Corpus
from replication.errors import Quoting

_MOST_CLASSES, _EXCERPT = 20, 100


def what_was_read(corpus: Corpus) -> list[str]:
    sizes = np.bincount(corpus.y, minlength=len(corpus.classes))
    named = [f"{corpus.classes[j][:40]!r} {sizes[j]:,}" for j in np.argsort(-sizes, kind="stable")]
    if len(named) > _MOST_CLASSES:  # the smallest are the likeliest to be mistakes
        named = [*named[: _MOST_CLASSES - 5], "…", *named[-5:]]
    lines = [f"{len(corpus.y):,} documents in {len(sizes):,} classes: {', '.join(named)}."]
    if corpus.official_test is not None:
        parts = {"training": corpus.in_training} | corpus.held_out
        lines.append(f"Your split: {', '.join(f'{rows.sum():,} {part}' for part, rows in parts.items())}.")
    if isinstance(corpus.documents, list):
        lines.append(
            Quoting(f"The first, of the class {corpus.classes[corpus.y[0]][:40]!r}:", excerpt(corpus.documents[0]))
        )
    return lines


def excerpt(text: str) -> str:
    return text[:_EXCERPT] + "…" if len(text) > _EXCERPT else text
