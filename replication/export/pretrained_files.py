"""Tying an exported model to the pretrained models that it was fitted with."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from replication.experiment.cell import Choice
from replication.experiment.embeddings import Pinned
from replication.features.sentences import files_in


class PretrainedFiles:
    def __init__(self, model_folder: Path, tell: Callable[[str], None]) -> None:
        self._folder, self._tell = model_folder.absolute(), tell
        self.copies: dict[str, str] = {}  # the absolute path of each, by its path within the model's folder
        self.identities: dict[str, str] = {}  # the commit or digest of each model, by its name in the settings

    def pin(self, choice: Choice) -> Choice:
        """The choice with a commit for each model of the Hub, and with copies in place of local files."""
        pinned = Pinned(choice, self._copy)
        self.identities |= pinned.commits | pinned.digests
        return replace(choice, settings=pinned.settings)

    def _copy(self, path: Path, digest: str) -> str:
        inner = f"pretrained/{digest}/{path.name}"
        self.copies[inner] = str(copy := self._folder / inner)
        (copy if path.is_dir() else copy.parent).mkdir(parents=True, exist_ok=True)
        for file in files_in(path):
            (target := copy / file.relative_to(path)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
        self._tell(f"The model includes a copy of {path}.")
        return str(copy)
