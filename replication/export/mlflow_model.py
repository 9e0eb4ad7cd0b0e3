"""A fitted setting as an MLflow model."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from replication.errors import InputError, cause_of
from replication.export import package_finder
from replication.export.needs import Needs
from replication.features import serving
from replication.features.pipeline import DocumentClassifier
from replication.tracking.library import import_mlflow, mlflow_settings

_PACKAGE = Path(__file__).parents[1]
_ESTIMATORS = ("__init__.py", "jit.py", "features/*.py", "reducers/*.py", "classifiers/*.py")
_WIDEST_DENSE_EXAMPLE = 100_000


@mlflow_settings()
def save_model(model: DocumentClassifier, path: Path, code: Path) -> None:
    """In skops' format, which is no pickle, with our estimators and the user's modules, so it needs no checkout."""
    from skops import io

    mlflow = import_mlflow()
    try:
        stored = io.dumps(model)
    except Exception as error:  # the user's estimator
        raise InputError(f"This setting cannot be stored without pickling it: {cause_of(error)}") from error
    needs = Needs.of(stored)
    _copy_code(needs, code)
    mlflow.sklearn.save_model(
        model,
        str(path),
        code_paths=[str(entry) for entry in sorted(code.iterdir())],
        serialization_format="skops",
        skops_trusted_types=io.get_untrusted_types(data=stored),
        pip_requirements=sorted(needs.requirements, key=str.lower),
        signature=_signature(model),
        input_example=_example(model),
    )
    # The sklearn flavour stays as it is. Its own pyfunc would take no parameters.
    description = mlflow.models.Model.load(str(path / "MLmodel"))
    description.flavors["python_function"]["loader_module"] = serving.__name__
    del description.flavors["python_function"]["model_path"]
    description.save(str(path / "MLmodel"))


def _signature(model: DocumentClassifier) -> Any:
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema, TensorSpec

    given = TensorSpec(np.dtype("float64"), (-1, model.width_)) if model.takes_matrix else ColSpec("string", "text")
    parameters = ParamSchema([ParamSpec("probabilities", "boolean", False)])
    return ModelSignature(Schema([given]), Schema([ColSpec("string")]), parameters)


def _example(model: DocumentClassifier) -> Any:
    """Made up, so that it gives no training document away."""
    if model.width_ is None:
        return pd.DataFrame({"text": ["A document to be labelled."]})
    return np.eye(1, model.width_) if model.width_ <= _WIDEST_DENSE_EXAMPLE else None


def _copy_code(needs: Needs, code: Path) -> None:
    copies = {Path("replication.py"): Path(package_finder.__file__)}
    for source in (source for pattern in _ESTIMATORS for source in _PACKAGE.glob(pattern)):
        copies["fuzzylash_copy" / source.relative_to(_PACKAGE.parent)] = source
    for module, source in needs.loose_files.items():
        packages = module.split(".") if source.stem == "__init__" else module.split(".")[:-1]
        copies[Path(*packages, source.name)] = source
    for target, source in copies.items():
        (code / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, code / target)
