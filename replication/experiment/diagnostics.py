"""What a record keeps of a fitted reducer: its counters, its heaviest terms and a map of its features."""

from numbers import Real
from typing import Any

import numpy as np

from replication.experiment.methods.building import steps
from replication.experiment.store.record import DocumentMap
from replication.reducers.fuzzy import FuzzySphericalKMeans
from replication.reducers.spherical import memberships, unit_rows
from replication.reducers.validity import count_stuck, fuzzy_silhouette, partition_coefficient, xie_beni

_ATTRIBUTES = {
    "iterations": "n_iter_",
    "objective": "objective_",
    "distinct_prototypes": "n_distinct_",
    "fuzzifier": "fuzzifier_",
    "converged": "converged_",
}
_TOP_COMPONENTS, _TOP_TERMS = 10, 8
MOST_DOCUMENTS = _MOST_MAPPED_FEATURES = 1000


def counters(reducer: Any) -> dict[str, float]:
    """The numbers that its steps keep of their fits. Of several steps that keep the same one, the last counts."""
    values = [(name, getattr(step, key, None)) for step in steps(reducer) for name, key in _ATTRIBUTES.items()]
    return {name: float(value) for name, value in values if isinstance(value, Real)}


def describe_fit(reducer: Any, weights: Any) -> dict[str, float]:
    about = counters(reducer)
    if isinstance(reducer, FuzzySphericalKMeans):
        u = memberships(unit_rows(weights), reducer.components_, reducer.fuzzifier_)
        about["partition_coefficient"] = partition_coefficient(u)
        about["stuck_prototypes"] = count_stuck(u, reducer.fuzzifier_)
        about["fuzzy_silhouette"] = fuzzy_silhouette(weights, u)
        about["xie_beni"] = xie_beni(weights, u, reducer.components_, reducer.fuzzifier_)
        if reducer.critical_fuzzifiers_ is not None:
            about["critical_m1"], about["critical_mk"] = reducer.critical_fuzzifiers_[[0, -1]].tolist()
    return about


def empty_share(features: np.ndarray) -> float:
    """The share of the rows that are all zero, as when a document has none of the selected terms."""
    return float(np.mean(~features.any(axis=1))) if len(features) else 0.0


def own_terms(reducer: Any) -> list[str]:
    """For a pipeline that reads text: the terms that reach its last step, if the earlier ones name them."""
    names = None
    try:
        for step in steps(reducer)[:-1]:
            names = step.get_feature_names_out(names)
    except (AttributeError, ValueError, TypeError):
        return []
    return [] if names is None else [str(name) for name in names]


def top_terms(reducer: Any, terms: list[str]) -> list[list[str]]:
    """The heaviest terms of the first components, or some of the terms that a selector kept."""
    last = steps(reducer)[-1]
    if hasattr(last, "get_support") and len(support := last.get_support()) == len(terms):
        return [[terms[j] for j in np.flatnonzero(support)[: 3 * _TOP_TERMS]]]
    components = getattr(last, "components_", None)
    if not isinstance(components, np.ndarray) or components.shape[1:] != (len(terms),):
        return []
    return [[terms[j] for j in _heaviest(np.abs(row))] for row in components[:_TOP_COMPONENTS]]


def _heaviest(weights: np.ndarray) -> np.ndarray:
    least = np.partition(weights, -min(_TOP_TERMS, len(weights)))[-_TOP_TERMS:].min()
    heavy = np.flatnonzero(weights >= least)
    return heavy[np.argsort(-weights[heavy], kind="stable")[:_TOP_TERMS]]


def document_map(features: Any, y: np.ndarray, rows: np.ndarray) -> DocumentMap | None:
    if not isinstance(features, np.ndarray) or features.shape[1] > _MOST_MAPPED_FEATURES:
        return None
    rows = np.random.RandomState(0).permutation(rows)[:MOST_DOCUMENTS]
    shown = features[rows]
    if shown.shape[1] > 2:  # by their directions, or a few long rows would squeeze the rest into a dot
        shown = shown / np.maximum(np.linalg.norm(shown, axis=1, keepdims=True), np.finfo(float).tiny)
    centred = shown - shown.mean(axis=0)
    if not 0 < (largest := np.abs(centred).max()) < np.inf:
        return None
    centred = np.column_stack([centred / largest, np.zeros(len(rows))])  # one feature gets a second axis
    variances, axes = np.linalg.eigh(centred.T @ centred)
    positions = centred @ axes[:, [-1, -2]]
    scaled = (positions / np.abs(positions).max()).astype(np.float16)
    return DocumentMap(y[rows], scaled, np.maximum(variances[[-1, -2]], 0) / variances.sum())
