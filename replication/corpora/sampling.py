"""dataset.sample: using only some of a large file's documents."""

from collections.abc import Sequence

import numpy as np

from replication.errors import InputError


def check_sample(size: object) -> None:
    if size is not None and (type(size) is not int or size < 2):
        raise InputError(f"dataset.sample must be a whole number of documents, at least 2; got {size!r}.")


def sampled(rows: np.ndarray, size: int | None, judged: Sequence[int], notes: list[str]) -> np.ndarray:
    """At most `size` of the rows, in order. Those that are `judged` all stay, even if there are more of them.

    It uses RandomState, whose numbers never change, so that a file gives the same sample for every seed and version.
    """
    if size is None or len(rows) <= size:
        return rows
    others = np.random.RandomState(0).permutation(rows[~np.isin(rows, judged)])
    chosen = np.sort(np.concatenate([np.array(judged, int), others[: max(size - len(judged), 0)]]))
    if len(chosen) < len(rows):
        note = f"Using a random sample of {len(chosen):,} of the {len(rows):,} documents (dataset.sample={size})."
        if judged:
            note += f" It has all {len(judged):,} judged documents, so search scores are higher than on the whole file."
        notes.append(note)
    return chosen
