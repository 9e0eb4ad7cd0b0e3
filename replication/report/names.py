"""How choices are shown. One that isn't listed appears under its file's name."""

from collections.abc import Iterable

PAPER_REDUCERS = ("svd", "pca", "fc15", "fc2")
PAPER_CLASSIFIERS = ("random_forest", "adaboost", "functional_tree")
FUZZY_REDUCERS = ("fc15", "fc2", "fc_auto", "fc_lsq", "cmeans")
SUPERVISED_REDUCERS = ("chi2", "information_gain", "fisher")

_SHOWN = {
    **{"reuters": "Reuters", "ohsumed": "Ohsumed", "imdb": "IMDB", "sample": "Reuters sample"},
    **{"svd": "SVD", "pca": "PCA", "fc15": "FC-1.5", "fc2": "FC-2", "fc_auto": "FC-auto", "fc_lsq": "FC-LSQ"},
    **{"fc": "FC", "skmeans": "hard k-means", "cmeans": "c-means", "nmf": "NMF"},
    **{"random_projection": "random projection", "laplacian": "Laplacian score", "chi2": "chi-square"},
    **{"information_gain": "information gain", "fisher": "Fisher", "none": "unreduced"},
    **{"random_forest": "random forest", "adaboost": "AdaBoost", "functional_tree": "functional tree"},
    **{"sklearn_forest": "scikit-learn forest", "decision_tree": "decision tree", "xgboost": "XGBoost"},
    **{"logistic": "logistic regression", "f1": "F1", "mcc": "MCC", "log_loss": "cross-entropy"},
    **{"balanced_accuracy": "balanced accuracy"},
}
_RANK = {name: rank for rank, name in enumerate(_SHOWN)}


def shown(name: str) -> str:
    return _SHOWN.get(name, name)


def rank(name: str) -> int:
    return _RANK.get(name, len(_RANK))


def enumerated(items: list[str], most: int = 12) -> str:
    """a, b and c"""
    items = items[:most] + [f"{len(items) - most} more"] * (len(items) > most)
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def seeds(values: Iterable[int]) -> str:
    distinct = sorted(set(values))
    return f"seed{'s' * (len(distinct) > 1)} {enumerated(list(map(str, distinct)))}"
