"""A cell: one point of a sweep, and what identifies it."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

# Raise this when a change to our code changes results: cached work is then redone.
METHODS_VERSION = 1
GROUPS = ("dataset", "tokens", "weighting", "reducer", "classifier", "protocol")
_WITHOUT_EFFECT = ("n_jobs", "nthread", "verbose")

Settings = dict[str, Any]


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def effective(settings: Any) -> Any:
    """The settings without those that cannot change a result."""
    if isinstance(settings, dict):
        return {key: effective(value) for key, value in settings.items() if key not in _WITHOUT_EFFECT}
    return [effective(item) for item in settings] if isinstance(settings, list) else settings


@dataclass(frozen=True)
class Cell:
    """Plain data, stored as JSON in every record."""

    names: dict[str, str]  # the file chosen in each config group
    settings: Settings  # each group resolved, and dim, seed and decimals
    overridden: list[str] = field(default_factory=list)  # keys such as reducer.tol that the sweep set
    only: dict[str, list[str]] = field(default_factory=dict)  # per group, the choices that its reading can change
    corpus: str = ""  # digest of the documents and labels
    sources: dict[str, str] = field(default_factory=dict)  # per group, a digest of the user's own code
    methods_version: int = METHODS_VERSION

    @cached_property
    def id(self) -> str:
        """A hash of what produces the result. The corpus counts by its content, not by its path."""
        settings = effective({**self.settings, "dataset": None})
        return fingerprint(self.methods_version, self.corpus, self.names, settings, self.sources)

    @cached_property
    def slot(self) -> str:
        """A hash of what was asked for. A new result replaces an old one here when corpus or code change."""
        dataset = dict(self.settings["dataset"])
        if dataset.get("path"):
            dataset["path"] = Path(str(dataset["path"])).absolute()
        return fingerprint(self.names, effective({**self.settings, "dataset": dataset}))

    @property
    def dim(self) -> int:
        """0 for a reducer that takes no dimension."""
        return self.settings["dim"]

    @property
    def seed(self) -> int:
        return self.settings["seed"]

    @property
    def title(self) -> str:
        names, values = self.names, self.parameters()
        usual = {"tokens": "letters", "weighting": "count", "protocol": "paper", "reading": "default"}
        # MLflow's list shows only the first few words.
        parts = [names["reducer"] + (f" k={self.dim}" if self.dim else ""), names["classifier"], names["dataset"]]
        parts += [names[group] for group, name in usual.items() if names[group] != name]
        parts += [f"{key}={values.get(key)}" for key in self.overridden]
        return " · ".join(parts + [f"seed {self.seed}"] * (self.seed != 0))

    def parameters(self) -> dict[str, Any]:
        """Every setting under its Hydra key."""
        return _flatten(self.settings)

    def key(self, *groups: str) -> list[Any]:
        """What the work of these groups depends on, for the name of a cache entry."""
        return [self.methods_version, self.corpus, [(effective(self.settings[g]), self.sources.get(g)) for g in groups]]


def _flatten(node: Any, prefix: str = "") -> dict[str, Any]:
    if isinstance(node, list) and any(isinstance(item, dict) for item in node):
        node = dict(enumerate(node))
    if not isinstance(node, dict):
        return {prefix[:-1]: json.dumps(node) if isinstance(node, list) else node}
    return {key: leaf for name, child in node.items() for key, leaf in _flatten(child, f"{prefix}{name}.").items()}
