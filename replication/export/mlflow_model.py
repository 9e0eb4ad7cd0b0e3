"""A fitted setting as an MLflow model."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from replication.errors import InputError, cause_of
from replication.export import package_finder
from replication.export.concealing import check_concealed
from replication.export.needs import needs_of
from replication.features import serving
from replication.features.pipeline import DocumentClassifier, DocumentTransformer
from replication.tracking.library import mlflow_settings

_PACKAGE = Path(__file__).parents[1]
_ESTIMATORS = ("__init__.py", "jit.py", "features/*.py", "reducers/*.py", "classifiers/*.py", "quantisers/*.py")
_WIDEST_DENSE_EXAMPLE = 100_000


@mlflow_settings()
def serialised(model: Any) -> bytes:
    """In the format of skops, which is not a pickle. Some objects, such as lambdas, fail only when they are loaded."""
    from skops import io

    try:
        stored = io.dumps(model)
        io.loads(stored, trusted=io.get_untrusted_types(data=stored))
    except Exception as error:  # the user's estimator
        raise InputError(
            f"This setting cannot be exported, because skops cannot store it ({cause_of(error)}). An estimator must "
            "not keep lambdas, local classes, compiled functions or open files."
        ) from error
    return stored


def save_model(model: DocumentTransformer, folder: Path, scratch: Path) -> None:
    """With copies of our estimators and of the user's modules, so that it loads without fuzzylash."""
    from skops import io

    stored, code, draft = serialised(model), scratch / "code", scratch / "model"
    check_concealed(stored, model)
    requirements, own_modules = needs_of(stored)
    _copy_code(own_modules, code)
    with mlflow_settings() as mlflow:
        mlflow.sklearn.save_model(
            model,
            str(draft),
            code_paths=[str(entry) for entry in sorted(code.iterdir())],
            serialization_format="skops",
            skops_trusted_types=io.get_untrusted_types(data=stored),
            pip_requirements=requirements,
            signature=_signature(isinstance(model, DocumentClassifier)),
            input_example=_example(model),
        )
        # The pyfunc of MLflow's sklearn flavour takes no parameters and needs a predict, so ours replaces it.
        description = mlflow.models.Model.load(str(draft / "MLmodel"))
        mlflow.pyfunc.add_to_model(
            description, serving.__name__, code="code", conda_env="conda.yaml", python_env="python_env.yaml"
        )
        description.save(str(draft / "MLmodel"))
    folder.mkdir(exist_ok=True)  # it may already hold pretrained files, and MLflow writes only to an empty folder
    for entry in list(draft.iterdir()):
        entry.rename(folder / entry.name)


def _signature(classifies: bool) -> Any:
    """It leaves the input open. MLflow would otherwise refuse lists and sparse arrays, and convert or drop ids."""
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema, TensorSpec

    names = (*(serving.OF_LABELS if classifies else ()), *serving.OF_VECTORS)
    output = ColSpec("string") if classifies else TensorSpec(np.dtype(np.float64), (-1, -1))
    parameters = ParamSchema([ParamSpec(name, "boolean", False) for name in names])
    return ModelSignature(outputs=Schema([output]), params=parameters)


def _example(model: DocumentTransformer) -> Any:
    """Invented, so that it reveals no training document."""
    if model.width_ is None:
        return pd.DataFrame({"text": ["A document to be labelled."]})
    return np.eye(1, model.width_) if model.width_ <= _WIDEST_DENSE_EXAMPLE else None


def _copy_code(own_modules: dict[str, Path], code: Path) -> None:
    copies = {Path("replication.py"): Path(package_finder.__file__)}
    for source in (source for pattern in _ESTIMATORS for source in _PACKAGE.glob(pattern)):
        copies["fuzzylash_copy" / source.relative_to(_PACKAGE.parent)] = source
    for module, source in own_modules.items():
        packages = module.split(".") if source.stem == "__init__" else module.split(".")[:-1]
        copies[Path(*packages, source.name)] = source
    for target, source in copies.items():
        (code / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, code / target)
