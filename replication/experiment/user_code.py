"""A digest of users' own code, so that editing a method invalidates its results."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

from replication.experiment.cell import Settings, targets

OURS = ("replication", "fuzzylash")
# These count by the methods version, and their releases are named in each record.
STACK = {*OURS, "sklearn", "xgboost", "skfuzzy", "umap", "hydra", "numpy", "scipy", *sys.stdlib_module_names}
_INSTALLED = ("site-packages", "dist-packages")


def is_loose(module: str) -> bool:
    """Whether an imported module is the user's own: a notebook, a script, or any file that is not installed."""
    if module != "__main__" and module.partition(".")[0] in STACK:
        return False
    file = getattr(sys.modules.get(module), "__file__", None)
    return module == "__main__" or file is None or not any(part in _INSTALLED for part in Path(file).parts)


def source_files(settings: Settings) -> dict[str, Path]:
    """By module: the files of the targets, and all that they import from their package or from loose code."""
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
