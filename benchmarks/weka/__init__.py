"""Run Weka's classifiers on arrays. Needs a JDK and Weka 3.6 (Debian's weka, or WEKA_JAR)."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
CLASSES = {
    "random_forest": "weka.classifiers.trees.RandomForest",
    "adaboost": "weka.classifiers.meta.AdaBoostM1",
    "functional_tree": "weka.classifiers.trees.FT",
}


@dataclass
class Answer:
    labels: np.ndarray
    fit_seconds: float
    predict_seconds: float


def available() -> bool:
    return JAR.exists() and shutil.which("javac") is not None


def predict(classifier: str, X: np.ndarray, y: np.ndarray, held_out: np.ndarray, seed: int = 1) -> Answer:
    """Weka's labels with its default settings. The times leave out JVM start and file reading."""
    options = ["-S", str(seed)] if classifier == "random_forest" else []
    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder, "train.arff"), Path(folder, "test.arff")
        _write(train, X, y, y.max() + 1)
        _write(test, held_out, np.zeros(len(held_out)), y.max() + 1)
        java = ["java", "-Xmx8g", "-Xss64m", "-cp", f"{JAR}{os.pathsep}{_compiled().name}", "Predict"]
        printed = subprocess.check_output([*java, train, test, CLASSES[classifier], *options], text=True)
    fit, seconds, *labels = printed.splitlines()[-1].split()
    return Answer(np.array(labels, dtype=int), float(fit), float(seconds))


@cache
def _compiled() -> tempfile.TemporaryDirectory:
    folder = tempfile.TemporaryDirectory()
    subprocess.run(["javac", "-cp", JAR, "-d", folder.name, Path(__file__).with_name("Predict.java")], check=True)
    return folder


def _write(path: Path, X: np.ndarray, y: np.ndarray, n_classes: int) -> None:
    header = ["@relation data", *(f"@attribute x{a} numeric" for a in range(X.shape[1]))]
    header += [f"@attribute class {{{','.join(map(str, range(n_classes)))}}}", "@data"]
    np.savetxt(path, np.column_stack([X, y]), fmt="%.17g", delimiter=",", header="\n".join(header), comments="")
