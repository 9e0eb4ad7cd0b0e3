"""How choices and lists are written for readers. A name here is for display, and nothing is matched on it."""

from collections.abc import Iterable

from replication.corpora.catalogue import entries

_SHOWN = {
    "dataset": {"reuters": "Reuters", "ohsumed": "Ohsumed", "imdb": "IMDB", "sample": "Reuters sample"}
    | {"tiny_search": "Tiny search"}
    | {name: entry.title for name, entry in entries().items()},
    "tokens": {"minilm": "MiniLM"},
    "reducer": {
        "svd": "SVD",
        "pca": "PCA",
        "fc15": "FC-1.5",
        "fc2": "FC-2",
        "fc_auto": "FC-auto",
        "fc_lsq": "FC-LSQ",
        "fuzzy_neighbours": "fuzzy neighbours",
        "fuzzy_diffusion": "fuzzy diffusion",
        "fc": "FC",
        "skmeans": "hard k-means",
        "cmeans": "c-means",
        "nmf": "NMF",
        "random_projection": "random projection",
        "laplacian": "Laplacian score",
        "chi2": "chi-square",
        "information_gain": "information gain",
        "fisher": "Fisher",
        "none": "unreduced",
        "lda": "LDA topics",
        "umap": "UMAP",
        "umap_clustering": "UMAP for clustering",
        "pls": "PLS",
        "rough_set": "rough set",
        "scaled_svd": "scaled SVD",
        "truncate": "truncation",
        "bm25": "BM25",
        "commonest_terms": "commonest terms",
        "class_scores": "class scores",
        "pls_cross_fitted": "cross-fitted PLS",
        "random_projection_tuned": "sparse random projection",
        "lda_tuned": "tuned LDA",
        "skmeans_tuned": "tuned k-means",
        "cmeans_tuned": "tuned c-means",
        "laplacian_tuned": "tuned Laplacian score",
        "rough_set_tuned": "tuned rough set",
        "fc_tuned": "FC-1.1",
        "fisher_tuned": "tuned Fisher",
    },
    "quantiser": {"pq": "PQ", "opq": "OPQ", "rabitq": "RaBitQ", "sign": "sign bits", "allocated": "allocated bits"},
    "task": {
        "classify": "classification",
        "neighbours": "neighbours",
        "search": "search",
        "cluster": "clustering",
        "few_labels": "few labels",
    },
    "classifier": {
        "random_forest": "random forest",
        "adaboost": "AdaBoost",
        "functional_tree": "functional tree",
        "sklearn_forest": "scikit-learn forest",
        "decision_tree": "decision tree",
        "xgboost": "XGBoost",
        "logistic": "logistic regression",
        "tuned_logistic": "tuned logistic regression",
        "linear_svm": "linear SVM",
        "naive_bayes": "naive Bayes",
    },
}


def shown(group: str, name: str) -> str:
    """A choice that isn't listed appears under its file's name."""
    return _SHOWN[group].get(name, name)


def all_shown(group: str) -> list[str]:
    return list(_SHOWN[group].values())


def rank(group: str, name: str) -> int:
    """Its place in tables and legends."""
    listed = list(_SHOWN[group])
    return listed.index(name) if name in listed else len(listed)


def enumerated(things: Iterable[object], most: int = 12) -> str:
    """a, b and c"""
    items = list(map(str, things))
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def seeds(values: Iterable[int]) -> str:
    distinct = [str(seed) for seed in sorted(set(values))]
    return f"seed {distinct[0]}" if len(distinct) == 1 else f"seeds {enumerated(distinct)}"
