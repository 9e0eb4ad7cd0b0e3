"""A pretrained encoder's rows, kept by model and text for all of the user's studies."""

import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from tqdm import tqdm

from replication.errors import InputError
from replication.experiment.cell import Choice, effective, fingerprint

_TEXTS_AT_ONCE = 256  # each batch is stored as it ends, so an interrupted run loses little


def cached_rows(tokens: Choice, texts: list[str], encode: Callable[[list[str]], Any]) -> np.ndarray:
    """`encode` gets only the texts that the cache lacks, and gives a dense row for each."""
    path = _database(tokens)
    keys = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
    try:
        with closing(sqlite3.connect(path, timeout=600)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS rows (text BLOB PRIMARY KEY, row BLOB)")

            def stored(text: str) -> tuple[bytes] | None:
                return database.execute("SELECT row FROM rows WHERE text = ?", [keys[text]]).fetchone()

            # By length, so that a batch needs little padding. The long ones first, so that the estimate errs safely.
            new = sorted((text for text in keys if stored(text) is None), key=len, reverse=True)
            with tqdm(
                desc=f"Encoding with {tokens.name}", total=len(new), unit=" texts", disable=not new, mininterval=2
            ) as bar:
                for start in range(0, len(new), _TEXTS_AT_ONCE):
                    batch = new[start : start + _TEXTS_AT_ONCE]
                    rows = [
                        (keys[text], row.astype("<f4").tobytes())
                        for text, row in zip(batch, encode(batch), strict=True)
                    ]
                    with database:
                        database.executemany("INSERT OR IGNORE INTO rows VALUES (?, ?)", rows)
                    bar.update(len(batch))
            return np.array([np.frombuffer(found[0], "<f4") for found in map(stored, texts) if found])
    except sqlite3.Error as error:
        raise InputError(f"{path} is unusable ({error}). It is only a cache: delete it, and run again.") from error


def _database(tokens: Choice) -> Path:
    folder = platformdirs.user_cache_path("fuzzylash") / "embeddings"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{fingerprint(effective(tokens.settings), tokens.source)}.db"
