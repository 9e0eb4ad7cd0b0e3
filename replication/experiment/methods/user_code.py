"""A digest of users' own code, so that editing a method invalidates its results."""

import ast
import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from replication.experiment.cell import Settings, fingerprint, targets, values_in
from replication.features.environment import revealed

OURS = ("replication", "fuzzylash")
# Their source is not hashed: METHODS_VERSION stands for it, and each record names their releases.
STACK = {*OURS, "sklearn", "xgboost", "skfuzzy", "umap", "hydra", "numpy", "scipy", *sys.stdlib_module_names}
_INSTALLED = {"site-packages", "dist-packages"}


def local_modules() -> list[ModuleType]:
    """The imported modules that are the user's own: Python files outside every installed package."""
    found = []
    for name, module in list(sys.modules.items()):
        if type(module) is ModuleType and module.__name__ == name and name.partition(".")[0] not in STACK:
            file = Path(str(vars(module).get("__file__")))
            if file.suffix == ".py" and not _INSTALLED & set(file.parts):
                found.append(module)
    return found


def source_files(settings: Settings) -> dict[str, Path]:
    """By module: the targets' files, and what they import from their own package or from uninstalled files."""
    pending = list(targets(settings))
    own_packages = {target.partition(".")[0] for target in pending}
    installed = [Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")]
    files: dict[str, Path] = {}
    while pending:
        dotted = pending.pop()
        for module, path in () if dotted.partition(".")[0] in STACK else modules_along(dotted):
            foreign = module.partition(".")[0] not in own_packages and any(map(path.is_relative_to, installed))
            if module not in files and not foreign:
                files[module] = path
                pending += imports_of(module, path)
    return files


def source_digest(settings: Settings) -> str | None:
    contents = [path.read_bytes().replace(b"\r\n", b"\n") for _, path in sorted(source_files(settings).items())]
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:8] if contents else None


def data_digest(settings: Settings) -> str | None:
    """Of the files that the settings name, such as a stop list. None if they name none."""
    digests = []
    for value in values_in(revealed(settings)):
        if isinstance(value, str) and os.path.isfile(path := os.path.expanduser(value)):  # noqa: PTH111, PTH113
            with Path(path).open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return fingerprint(digests)[:8] if digests else None


def modules_along(dotted: str) -> Iterator[tuple[str, Path]]:
    """The modules a, a.b, … of a dotted name, found without importing them."""
    parts, locations = dotted.split("."), None
    for depth in range(1, len(parts) + 1):
        name = ".".join(parts[:depth])
        spec = getattr(sys.modules.get(name), "__spec__", None) or PathFinder.find_spec(parts[depth - 1], locations)
        if spec is not None and spec.has_location and spec.origin:
            yield name, Path(spec.origin)
        if spec is None or spec.submodule_search_locations is None:
            return
        locations = list(spec.submodule_search_locations)


def imports_of(module: str, path: Path) -> Iterator[str]:
    package = module.split(".")[: None if path.stem == "__init__" else -1]
    for node in ast.walk(ast.parse(path.read_bytes() if path.suffix == ".py" else "")):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            yield from (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)
