"""An exported model carries this file as replication.py.

MLflow puts a model's code first on the import path, where it would hide an installed fuzzylash. So this file imports
the installed package if there is one, and the model's own copy of the estimators otherwise.
"""

import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path


def _hand_over() -> None:
    folders = [*sys.path, str(Path(__file__).with_name("fuzzylash_copy"))]
    folder = next(folder for folder in folders if Path(folder, "replication", "features", "serving.py").is_file())
    spec = PathFinder.find_spec("replication", [folder])
    assert spec is not None and spec.loader is not None
    sys.modules["replication"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["replication"])


if __name__ == "replication":
    _hand_over()
