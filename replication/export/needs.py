"""What a stored model needs in order to load: installed packages, and the user's modules that are not installed."""

import io
import re
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import replication
from replication.experiment.methods.user_code import OURS, imports_of, modules_along

_ALWAYS = ("mlflow", "skops.io", "replication.features.serving")


def needs_of(stored: bytes) -> tuple[list[str], dict[str, Path]]:
    """The pinned requirements, and the file of each of the user's modules. `stored` is a model in skops' format."""
    schema = zipfile.ZipFile(io.BytesIO(stored)).read("schema.json").decode()
    pending = [*_ALWAYS, *set(re.findall(r'"(?:__module__|module_path)": "([\w.]+)"', schema))]
    # Our other quantisers import Faiss only to make an index, which a loaded model never does.
    ours = [name for name in pending if name.startswith("replication.quantisers.")]
    needs_faiss = not ours or "replication.quantisers.from_faiss" in ours
    owners, seen = metadata.packages_distributions(), set()
    requirements, own_modules = set(), {}
    while pending:
        package, _, name = (dotted := pending.pop()).partition(".")
        if package == "faiss" and not needs_faiss:
            continue
        if package in OURS and name in replication.HOMES:  # these are imported on first use
            pending.append(getattr(replication, name).__module__)
        for module, path in () if package in sys.stdlib_module_names else modules_along(dotted):
            if package not in OURS and (pins := _pins(owners.get(package, []), path)):
                requirements |= pins
                break
            if module not in seen:
                seen.add(module)
                pending += imports_of(module, path)
                if package != "replication":
                    own_modules[module] = path
    return sorted(requirements, key=str.lower), own_modules


def _pins(names: list[str], path: Path) -> set[str]:
    """The distributions that installed this file. An editable install has none, so its modules are copied."""
    return {
        f"{found.name}=={found.version}"
        for found in map(metadata.distribution, names)
        if found.read_text("INSTALLER") is not None and path.is_relative_to(str(found.locate_file("")))
    }
