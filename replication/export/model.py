"""A fitted setting as an MLflow model."""

import shutil
from importlib import metadata
from pathlib import Path

from replication.experiment.cell import Cell, targets
from replication.experiment.user_code import source_files
from replication.features.pipeline import DocumentClassifier
from replication.tracking.library import import_mlflow

_REQUIREMENTS = "mlflow numpy scipy scikit-learn numba regex snowballstemmer skops scikit-fuzzy xgboost xgboost-cpu"
_IF_USED = {"umap.": "umap-learn", "replication.features.sentences.": "sentence-transformers"}


def save_model(model: DocumentClassifier, cell: Cell, path: Path, code: Path) -> None:
    """In skops' format, which is no pickle, with our package and the user's modules, so it needs no checkout."""
    from skops import io

    mlflow = import_mlflow()
    _copy_code(cell, code)
    used = [name for prefix, name in _IF_USED.items() if any(t.startswith(prefix) for t in targets(cell.settings))]
    found = [d for name in (*_REQUIREMENTS.split(), *used) for d in metadata.distributions(name=name)]
    mlflow.sklearn.save_model(
        model,
        str(path),
        code_paths=[str(entry) for entry in sorted(code.iterdir())],
        serialization_format="skops",
        skops_trusted_types=io.get_untrusted_types(data=io.dumps(model)),
        pip_requirements=list(dict.fromkeys(f"{d.name}=={d.version}" for d in found)),
    )


def _copy_code(cell: Cell, code: Path) -> None:
    ignored = shutil.ignore_patterns("__pycache__", "data", "conf")
    shutil.copytree(Path(__file__).parents[1], code / "replication", ignore=ignored)
    for choice in cell.choices.values():
        for module, source in source_files(choice.settings).items():
            packages = module.split(".") if source.stem == "__init__" else module.split(".")[:-1]
            code.joinpath(*packages).mkdir(parents=True, exist_ok=True)
            shutil.copy(source, code.joinpath(*packages, source.name))
