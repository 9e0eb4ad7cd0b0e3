"""Which variant of the fuzzy reducer comes nearest to SVD? On Reuters alone, so that other corpora can confirm.

Usage: python -m benchmarks.fuzzy_variants OUT.csv
Sublinear tf-idf, the paper's protocol, seed 0. A variant is a fuzzifier and a start, with one of five outputs.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import linalg
from sklearn.cluster import kmeans_plusplus
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from replication import ExactSVD, FuzzySphericalKMeans, SphericalKMeans, critical_fuzzifiers
from replication.corpora.reuters import load_reuters
from replication.features.tokens import Tokenizer, count_terms

DIMS = (10, 50, 100)
FITS = ("svd", "hard", "auto", "auto, k-means++", "auto, 5 starts", "half of auto")
CLASSIFIERS = {"logistic": LogisticRegression(max_iter=1000), "xgboost": XGBClassifier(n_jobs=1)}


def outputs(X, fit: str, k: int) -> dict[str, np.ndarray]:
    if fit == "svd":
        return {"scores": ExactSVD(k).fit_transform(X)}
    if fit == "hard":
        return {"cosines": SphericalKMeans(k, random_state=0).fit_transform(X)}
    model = FuzzySphericalKMeans(k, "auto", random_state=0, n_init=5 if "5 starts" in fit else 1)
    if "k-means++" in fit:
        model.init = kmeans_plusplus(X[np.diff(X.indptr) > 0], k, random_state=0)[0]
    if "half" in fit:
        model.fuzzifier = (1 + critical_fuzzifiers(X, k)[-1]) / 2
    u = model.fit_transform(X)
    cosines = X @ model.components_.T
    found = {"memberships": u, "cosines": cosines}
    if fit == "auto":
        values, axes = linalg.eigh(model.components_ @ model.components_.T)
        found["log memberships"] = np.log(np.maximum(u, 1e-300))
        found["orthonormal cosines"] = cosines @ (axes / np.sqrt(values)) @ axes.T
        found["least squares"] = cosines @ (axes / values) @ axes.T
    return found


def score(X, y: np.ndarray, fit: str, k: int) -> list[dict]:
    warnings.simplefilter("ignore")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return [
        {"fit": fit, "output": output, "dim": k, "classifier": name}
        | {"f1": cross_val_score(make_pipeline(StandardScaler(), model), Z, y, cv=folds, scoring="f1").mean()}
        for output, Z in outputs(X, fit, k).items()
        for name, model in CLASSIFIERS.items()
    ]


if __name__ == "__main__":
    corpus = load_reuters()
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(count_terms(corpus.documents, Tokenizer())[0])
    rows = Parallel(-1)(delayed(score)(weights, corpus.y, fit, k) for k in DIMS[::-1] for fit in FITS)
    table = pd.DataFrame([row for part in rows for row in part])
    table = table.pivot_table("f1", ["fit", "output"], ["classifier", "dim"])
    table.columns = [f"{classifier} {dim}" for classifier, dim in table.columns]
    table = table.assign(mean=table.mean(axis=1)).sort_values("mean", ascending=False).round(4)
    table.to_csv(sys.argv[1])
    print(table.to_string())
