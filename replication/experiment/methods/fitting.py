"""Fitting any estimator, ours or a user's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import make_pipeline

from replication.corpora.corpus import take
from replication.errors import cause_of
from replication.experiment.methods import searches
from replication.experiment.methods.method import Method, has_own_fit_transform
from replication.features.scaling import Densifier


@dataclass
class Fitted:
    estimator: Any
    tuned: dict[str, Any]  # the parameters that its searches chose
    training_output: Any = None  # from its fit_transform; None if its transform gives the same

    def output(self, training_input: Any) -> Any:
        """What a transformer makes of the rows that it was fitted on."""
        return self.estimator.transform(training_input) if self.training_output is None else self.training_output


def fit_transformer(
    method: Method, seed: int, X: Any, y: np.ndarray | None, groups: np.ndarray | None = None, own_output: bool = True
) -> Fitted:
    """A method that counts as unsupervised gets no labels. Without `own_output`, fit_transform is not called."""
    y = None if method.uses_labels is False else y

    def fit(X: Any) -> Fitted:
        transformer, tuned = method.new(seed), {}
        if searches.grid_parameter(transformer):
            with searches.grouped_inner_folds(transformer, y, groups):
                transformer.fit(X, y)
            transformer, tuned = searches.best(transformer, as_reducer=True), searches.chosen_parameters(transformer)
            if not (own_output and has_own_fit_transform(transformer)):
                return Fitted(transformer, tuned)
        output = None
        with searches.grouped_inner_folds(transformer, y, groups):
            if own_output and has_own_fit_transform(transformer):
                output = transformer.fit_transform(X, y)
            else:
                transformer.fit(X, y)
        tuned |= searches.chosen_parameters(transformer)
        output = output[0] if isinstance(output, tuple) else output  # PLS and CCA add the scores of the labels
        return Fitted(searches.best(transformer, as_reducer=True), tuned, output)

    return _sparse_or_dense(fit, X)


def fit_on_labelled(
    method: Method, seed: int, X: Any, y: np.ndarray, groups: np.ndarray | None, has_label: np.ndarray
) -> Fitted:
    """Fitted on the rows that have a label. Its output is still for all rows."""
    if has_label.all():
        return fit_transformer(method, seed, X, y, groups)
    labelled, others = np.flatnonzero(has_label), np.flatnonzero(~has_label)
    own = take(X, labelled)
    fitted = fit_transformer(method, seed, own, y[labelled], None if groups is None else groups[labelled])
    outputs = [fitted.output(own), fitted.estimator.transform(take(X, others))]
    return Fitted(fitted.estimator, fitted.tuned, interleaved(outputs, [labelled, others]))


def interleaved(parts: list[Any], rows: list[np.ndarray]) -> Any:
    """One matrix from parts that hold these rows of it."""
    whole = sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)
    return whole[np.argsort(np.concatenate(rows))]


def fit_classifier(method: Method, seed: int, X: Any, y: np.ndarray, groups: np.ndarray | None = None) -> Fitted:
    def fit(X: Any) -> Fitted:
        classifier = searches.with_standardizer(method.new(seed)) if method.choice.standardize else method.new(seed)
        with searches.grouped_inner_folds(classifier, y, groups):
            classifier.fit(X, y)
        tuned = searches.chosen_parameters(classifier)
        return Fitted(searches.best(classifier, as_reducer=False), tuned)

    return _sparse_or_dense(fit, X)


def _sparse_or_dense(fit: Callable[[Any], Fitted], X: Any) -> Fitted:
    """Users' estimators seldom declare whether they take a sparse matrix, so one that refuses it gets a dense copy."""
    try:
        return fit(X)
    except (TypeError, ValueError) as error:
        if not sparse.issparse(X):
            raise
        on_sparse = error
    densifier = Densifier().fit(X)
    try:
        fitted = fit(densifier.transform(X))
    except Exception as on_dense:
        if cause_of(on_dense) == cause_of(on_sparse):
            raise on_sparse from None
        raise ValueError(
            f"On the sparse matrix, {cause_of(on_sparse)} On a dense copy, {cause_of(on_dense)}"
        ) from on_sparse
    return Fitted(make_pipeline(densifier, fitted.estimator), fitted.tuned, fitted.training_output)
