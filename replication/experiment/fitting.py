"""Fitting any estimator, ours or a user's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from replication.experiment import methods, tuning
from replication.experiment.cell import Choice
from replication.features.scaling import Densifier


@dataclass
class Fitted:
    estimator: Any
    tuned: dict[str, Any]  # the parameters that its searches chose


def fit_transformer(transformer: Any, X: Any, y: np.ndarray | None, groups: np.ndarray | None = None) -> Fitted:
    fitted = _fit(transformer, X, y, groups)
    tuned = tuning.chosen_parameters(fitted)
    return Fitted(tuning.winner(fitted, as_reducer=True), tuned)


def fit_classifier(
    choice: Choice, seed: int, X: Any, y: np.ndarray, groups: np.ndarray | None = None
) -> tuple[Fitted, np.ndarray]:
    """The classifier, fitted on codes 0…J−1 as XGBoost requires, and the classes that those stand for."""
    classes, codes = np.unique(y, return_inverse=True)
    classifier = methods.build(choice, seed)
    if choice.standardize:
        classifier = tuning.with_standardizer(classifier)
    fitted = _fit(classifier, X, codes, groups)
    tuned = tuning.chosen_parameters(fitted)
    return Fitted(tuning.winner(fitted, as_reducer=False), tuned), classes


def _fit(estimator: Any, X: Any, y: np.ndarray | None, groups: np.ndarray | None) -> Any:
    """On a dense copy if it turns sparse input down. Users' estimators seldom declare which they take."""
    try:
        with tuning.grouped_inner_folds(estimator, y, groups):
            estimator.fit(X, y)
    except (TypeError, ValueError) as error:
        # scikit-learn refuses in several wordings, which all have one of these words.
        if not (sparse.issparse(X) and any(word in str(error).lower() for word in ("dense", "sparse"))):
            raise
        densifier = Densifier().fit(X)
        return make_pipeline(densifier, _fit(clone(estimator, safe=False), densifier.transform(X), y, groups))
    return estimator
