"""What a stored model needs in order to load: installed packages, and the user's modules that are not installed."""

import io
import re
import sys
import zipfile
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Self

import replication
from replication.experiment.methods.user_code import OURS, imports_of, modules_along

_ALWAYS = ("mlflow", "skops.io", "replication.features.serving")


@dataclass
class Needs:
    requirements: set[str] = field(default_factory=set)  # pinned
    own_modules: dict[str, Path] = field(default_factory=dict)  # by name

    @classmethod
    def of(cls, stored: bytes) -> Self:
        """`stored` is a model in skops' format, which names the module of each of its objects."""
        schema = zipfile.ZipFile(io.BytesIO(stored)).read("schema.json").decode()
        pending = [*_ALWAYS, *set(re.findall(r'"(?:__module__|module_path)": "([\w.]+)"', schema))]
        needs, owners, seen = cls(), metadata.packages_distributions(), set()
        while pending:
            package, _, name = (dotted := pending.pop()).partition(".")
            if package in OURS and name in replication.__all__:  # these are imported on first use
                pending.append(getattr(replication, name).__module__)
            for module, path in () if package in sys.stdlib_module_names else modules_along(dotted):
                if package not in OURS and (pins := _pins(owners.get(package, []), path)):
                    needs.requirements |= pins
                    break
                if module not in seen:
                    seen.add(module)
                    pending += imports_of(module, path)
                    if package != "replication":
                        needs.own_modules[module] = path
        return needs


def _pins(names: list[str], path: Path) -> set[str]:
    """The distributions that installed this file. An editable install has none, so its modules are copied."""
    return {
        f"{found.name}=={found.version}"
        for found in map(metadata.distribution, names)
        if found.read_text("INSTALLER") is not None and path.is_relative_to(str(found.locate_file("")))
    }
