"""Dimension reduction of text: comparisons, the tables of a study, and scikit-learn estimators.

The names in ``__all__`` and the ``_target_`` paths in ``conf/`` are the public Python interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Imported on first use, so that the command line starts without NumPy.
HOMES = {
    "AdaBoostM1Classifier": "classifiers.adaboost",
    "AllocatedBitsQuantiser": "quantisers.allocated",
    "CollapseWarning": "reducers.fuzzy",
    "ExactForestClassifier": "classifiers.forest",
    "ExactPCA": "reducers.linear",
    "ExactSVD": "reducers.linear",
    "FunctionalTreeClassifier": "classifiers.functional_tree",
    "FuzzyCMeans": "reducers.cmeans",
    "FuzzyDiffusionEmbedding": "reducers.diffusion",
    "FuzzyNeighbourEmbedding": "reducers.neighbours",
    "FuzzySphericalKMeans": "reducers.fuzzy",
    "LaplacianScoreSelector": "reducers.selection",
    "PartialLeastSquares": "reducers.pls",
    "RoughSetSelector": "reducers.rough_set",
    "ScaledSVD": "reducers.scaled_svd",
    "SphericalKMeans": "reducers.hard",
    "TermWeighting": "features.weights",
    "benchmark": "api",
    "compare": "api",
    "critical_fuzzifiers": "reducers.collapse",
    "fuzzy_silhouette": "reducers.validity",
    "load_corpus": "api",
    "load_predictions": "api",
    "load_results": "api",
    "load_tables": "api",
    "xie_beni": "reducers.validity",
}

if TYPE_CHECKING:  # the same names, for IDEs and type checkers, which must not see __getattr__
    from replication.api import benchmark as benchmark
    from replication.api import compare as compare
    from replication.api import load_corpus as load_corpus
    from replication.api import load_predictions as load_predictions
    from replication.api import load_results as load_results
    from replication.api import load_tables as load_tables
    from replication.classifiers.adaboost import AdaBoostM1Classifier as AdaBoostM1Classifier
    from replication.classifiers.forest import ExactForestClassifier as ExactForestClassifier
    from replication.classifiers.functional_tree import FunctionalTreeClassifier as FunctionalTreeClassifier
    from replication.features.weights import TermWeighting as TermWeighting
    from replication.quantisers.allocated import AllocatedBitsQuantiser as AllocatedBitsQuantiser
    from replication.reducers.cmeans import FuzzyCMeans as FuzzyCMeans
    from replication.reducers.collapse import critical_fuzzifiers as critical_fuzzifiers
    from replication.reducers.diffusion import FuzzyDiffusionEmbedding as FuzzyDiffusionEmbedding
    from replication.reducers.fuzzy import CollapseWarning as CollapseWarning
    from replication.reducers.fuzzy import FuzzySphericalKMeans as FuzzySphericalKMeans
    from replication.reducers.hard import SphericalKMeans as SphericalKMeans
    from replication.reducers.linear import ExactPCA as ExactPCA
    from replication.reducers.linear import ExactSVD as ExactSVD
    from replication.reducers.neighbours import FuzzyNeighbourEmbedding as FuzzyNeighbourEmbedding
    from replication.reducers.pls import PartialLeastSquares as PartialLeastSquares
    from replication.reducers.rough_set import RoughSetSelector as RoughSetSelector
    from replication.reducers.scaled_svd import ScaledSVD as ScaledSVD
    from replication.reducers.selection import LaplacianScoreSelector as LaplacianScoreSelector
    from replication.reducers.validity import fuzzy_silhouette as fuzzy_silhouette
    from replication.reducers.validity import xie_beni as xie_beni
else:
    __all__ = list(HOMES)

    def __getattr__(name: str) -> Any:
        if name not in HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
