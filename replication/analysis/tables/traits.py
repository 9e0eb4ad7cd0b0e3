"""What a cell's methods are, told from their settings and never from their labels."""

from math import nan
from typing import Any

_FUZZY = {
    *("replication.FuzzySphericalKMeans", "replication.FuzzyCMeans"),
    *("replication.FuzzyNeighbourEmbedding", "replication.FuzzyDiffusionEmbedding"),
}
_UNREDUCED = {"_target_": "sklearn.preprocessing.FunctionTransformer", "accept_sparse": True}
# Classes that cannot be fitted without labels. Records of the first release say that some of them used none.
_SUPERVISED = {
    *("SelectKBest", "SelectPercentile", "SelectFpr", "SelectFdr", "SelectFwe", "GenericUnivariateSelect"),
    *("PLSRegression", "PLSCanonical", "PLSSVD", "CCA", "LinearDiscriminantAnalysis"),
    *("PartialLeastSquares", "RoughSetSelector", "CrossFitted", "ClassScores", "FisherDiscriminant"),
}
# Those in the shipped files that ignore any labels they are given.
_UNSUPERVISED = {
    *("ExactSVD", "ExactPCA", "FuzzySphericalKMeans", "FuzzyCMeans", "FuzzyNeighbourEmbedding", "SphericalKMeans"),
    *("LaplacianScoreSelector", "TermWeighting", "TfidfTransformer", "NMF", "LatentDirichletAllocation"),
    *("GaussianRandomProjection", "FunctionTransformer", "make_pipeline", "ScaledSVD", "Truncation", "BM25"),
    *("FuzzyDiffusionEmbedding", "CommonestTerms", "Normalizer", "SparseRandomProjection"),
    *("CountVectorizer", "Tokenizer"),
}

Flat = dict[str, Any]  # a method's settings under their dotted keys


def traits(settings: dict[str, Flat], is_quantised: bool = False) -> dict[str, Any]:
    """From the settings of each config group."""
    reducer, reads_text = settings["reducer"], settings["reducer"].get("_input_") == "text"
    return {
        "is_fuzzy": bool((_targets(reducer) | _targets(settings["weighting"])) & _FUZZY),
        "is_unreduced": reducer == _UNREDUCED and not is_quantised,
        "is_quantised": is_quantised,
        "is_bm25": reducer.get("_target_") == "replication.reducers.bm25.BM25",
        "is_constant": settings["classifier"].get("_target_") == "sklearn.dummy.DummyClassifier",
        "reads_text": reads_text,
        "is_pretrained": bool(
            reducer.get("_pretrained_") or (settings["tokens"].get("_pretrained_") and not reads_text)
        ),
        "uses_labels": _uses_labels([reducer] if reads_text else [reducer, settings["weighting"]]),
    }


def has_settings(own: Flat, wanted: Flat, dim: int, seed: int) -> bool:
    """In `wanted`, ${dim} and ${seed} stand for the cell's, and any other ${…} for any value."""
    followed = {"${dim}": dim, "${seed}": seed}
    return own.keys() == wanted.keys() and all(
        own[key] in (value, followed.get(value, value)) or (str(value).startswith("${") and value not in followed)
        for key, value in wanted.items()
    )


def _targets(flat: Flat) -> set[str]:
    return {value for key, value in flat.items() if key.endswith("_target_")}


def _uses_labels(steps: list[Flat]) -> float:
    """1 if any step needs labels, 0 if all are known to use none, and otherwise NaN."""
    uses = []
    for step in steps:
        # An object's settings name its class by a private module, so the class's own name decides.
        known = ("sklearn.", "replication.")
        classes = {name.rpartition(".")[2] if name.startswith(known) else "" for name in _targets(step)}
        if step.get("_supervised_") is not None:
            uses.append(float(bool(step["_supervised_"])))
        elif classes & _SUPERVISED:
            uses.append(1.0)
        else:
            uses.append(0.0 if classes and classes <= _UNSUPERVISED else nan)
    return 1.0 if 1 in uses else sum(uses)
