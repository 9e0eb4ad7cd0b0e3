"""Pointing a loaded model at the pretrained files in its own folder, wherever that folder is now."""

import sys
from pathlib import Path
from typing import Any

from replication.features.contents import stored_objects


def relocate(parts: Any, copies: dict[str, str]) -> dict[str, str]:
    """`copies` maps paths within the model's folder to where they were at the export. Returns where they are now."""
    # MLflow does not tell an object where it is loaded from, but it puts the model's code/ on the import path.
    folders = [Path(entry).absolute().parent for entry in sys.path if Path(entry).name == "code"]
    places = {}
    for inner, old in copies.items():
        places[inner] = new = next((str(folder / inner) for folder in folders if (folder / inner).exists()), old)
        for holder in stored_objects(parts):
            values = holder if isinstance(holder, dict | list) else getattr(holder, "__dict__", {})
            for key, value in list(enumerate(values) if isinstance(values, list) else values.items()):
                if isinstance(value, str | Path) and str(value).startswith(old):
                    values[key] = type(value)(new + str(value).removeprefix(old))
    return places
