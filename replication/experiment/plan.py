"""Checking a sweep's cells against their corpora before any work starts."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from hydra.utils import get_object
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from replication.corpora.corpus import Corpus
from replication.errors import InputError
from replication.experiment import methods
from replication.experiment.cell import GROUPS, Cell, fingerprint
from replication.experiment.counts import Counts, load_counts
from replication.experiment.reduction import largest_dim
from replication.experiment.sources import source_digest
from replication.features.scaling import MAX_DENSE_ENTRIES

_NEEDS = {"weighting": "transform", "reducer": "transform", "classifier": "predict"}
_UNWEIGHTED = {"_target_": "replication.TermWeighting", "local": "count", "term": "none", "unit_rows": False}


class Planner:
    """Completes cells with their digests, and refuses those that cannot run. Each check is made once."""

    def __init__(self, cache: Path) -> None:
        self.cache = cache
        self._known: dict[str, Any] = {}

    def plan(self, cells: list[Cell], adapt: bool = False) -> list[Cell]:
        """With `adapt`, dims shrink to what the corpus allows, and a matrix of other than counts stays unweighted."""
        cells = [self._with_checked_methods(cell) for cell in cells]
        cells = [self._with_corpus(cell, adapt) for cell in cells]
        limits = [self._once(("limit", c.key("tokens", "protocol"), c.seed), self._largest_dim, c) for c in cells]
        tightest = {cell.corpus: limit for limit, cell in sorted(zip(limits, cells, strict=True), key=lambda p: -p[0])}
        planned: dict[str, Cell] = {}
        for cell in cells:
            limit = tightest[cell.corpus]
            if cell.dim > limit and not (adapt and cell.settings["reducer"].get("n_components") == cell.dim):
                raise InputError(
                    f"dim={cell.dim} is too large for {cell.names['dataset']}: the documents and terms that are "
                    f"fitted on allow {limit} at most. Lower dim=."
                )
            cell = _at_dim(cell, limit) if cell.dim > limit else cell
            if not cell.dim:
                self._check_unreduced(cell)
            planned.setdefault(cell.id, cell)
        return list(planned.values())

    def corpus(self, cell: Cell) -> Corpus:
        return self._once(("corpus", cell.settings["dataset"]), _read_corpus, cell)

    def counts(self, cell: Cell) -> Counts:
        return self._once(("counts", cell.key("tokens")), load_counts, cell, self.cache, self.corpus(cell))

    def stored_counts(self, cell: Cell) -> Counts:
        """For a cell that ran before, whose corpus must still be the same."""
        if (found := self.corpus(cell).digest) != cell.corpus:
            raise InputError(
                f"The corpus {cell.names['dataset']} is not the study's: "
                f"its digest is {found[:12]}, not {cell.corpus[:12]}."
            )
        return self.counts(cell)

    def _once(self, key: Any, compute: Callable[..., Any], *arguments: Any) -> Any:
        if (name := fingerprint(key)) not in self._known:
            self._known[name] = compute(*arguments)
        return self._known[name]

    def _with_checked_methods(self, cell: Cell) -> Cell:
        cell = _with_settled_dim(cell)
        settings = cell.settings
        for group in _NEEDS:
            self._once((group, settings[group]), _check_method, cell, group)
        protocol = self._once(settings["protocol"], methods.build, settings["protocol"])
        for group in ("weighting", "reducer") if protocol.reduce_whole_corpus else ():
            if self._once(("labels", settings[group]), methods.uses_labels, settings[group]):
                raise InputError(
                    f"{group}={cell.names[group]} uses the labels, which protocol={cell.names['protocol']} would "
                    "leak into the held-out folds. Use protocol=strict."
                )
        digests = {
            g: self._once(("source", [*methods.targets(settings[g])]), source_digest, settings[g]) for g in GROUPS
        }
        return replace(cell, sources={group: digest for group, digest in digests.items() if digest})

    def _with_corpus(self, cell: Cell, adapt: bool) -> Cell:
        corpus = self.corpus(cell)
        cell = replace(cell, corpus=corpus.digest)
        if isinstance(corpus.documents, list):
            return cell
        values = corpus.documents.data
        if adapt and not self._once(("is counts", cell.corpus), _are_counts, values):
            names, settings = {"weighting": "count"}, {"weighting": _UNWEIGHTED}
            cell = replace(cell, names=cell.names | names, settings=cell.settings | settings)
        if cell.names["weighting"] != "count" and values.min() < 0:
            raise InputError(
                f"weighting={cell.names['weighting']} is for counts, "
                "and this matrix has negative values. Use weighting=count."
            )
        return cell

    def _largest_dim(self, cell: Cell) -> int:
        data, protocol = self.counts(cell), methods.build(cell.settings["protocol"])
        fitted_on = [split.train for split in protocol.splits(data, cell.seed)]
        if protocol.reduce_whole_corpus:
            fitted_on = [np.arange(len(data.y))]
        if not (limit := min(largest_dim(data, rows) for rows in fitted_on)):
            raise InputError("The vocabulary of the training documents is empty. Lower tokens.min_documents=.")
        return limit

    def _check_unreduced(self, cell: Cell) -> None:
        n, m = self.counts(cell).matrix.shape
        reducer, classifier = (methods.build(cell.settings[group]) for group in ("reducer", "classifier"))
        unreduced = isinstance(reducer, FunctionTransformer) and reducer.func is None
        declared = "classifier" not in cell.sources  # users' own estimators seldom have tags
        if unreduced and declared and n * m > MAX_DENSE_ENTRIES and not get_tags(classifier).input_tags.sparse:
            raise InputError(
                f"classifier={cell.names['classifier']} needs dense input, and the unreduced {n:,} × {m:,} matrix "
                "is too large for that. Use logistic, xgboost or decision_tree with reducer=none."
            )


def _are_counts(values: np.ndarray) -> bool:
    return bool((values == np.abs(values).round()).all())


def _read_corpus(cell: Cell) -> Corpus:
    corpus = methods.build(cell.settings["dataset"])
    for note in corpus.notes:
        print(note, file=sys.stderr)
    return corpus


def _check_method(cell: Cell, group: str) -> None:
    method = methods.build(cell.settings[group], cell.seed)
    name = f"{group}={cell.names[group]}"
    if not (hasattr(method, "fit") and hasattr(method, _NEEDS[group])):
        raise InputError(f"{name} must have the methods fit and {_NEEDS[group]}.")
    for step in methods.steps(method):
        if hasattr(step, "_parameter_constraints") or type(step).__module__.startswith("replication."):
            try:
                step._validate_params()
            except (ValueError, TypeError) as error:
                raise InputError(f"{name}: {error}") from error


def _with_settled_dim(cell: Cell) -> Cell:
    """A reducer whose file doesn't mention ${dim} gets it as n_components, if it has that and leaves it open."""
    reducer = dict(cell.settings["reducer"])
    if not reducer.pop("_ignores_dim_", False):
        return cell
    if "n_components" not in reducer:
        try:
            if "n_components" in inspect.signature(get_object(reducer["_target_"])).parameters:
                reducer["n_components"] = cell.dim
        except ImportError:  # building it gives the better message
            pass
    dim = reducer["n_components"] if isinstance(reducer.get("n_components"), int) else 0
    return replace(cell, settings=cell.settings | {"reducer": reducer, "dim": dim})


def _at_dim(cell: Cell, dim: int) -> Cell:
    reducer = cell.settings["reducer"] | {"n_components": dim}
    return replace(cell, settings=cell.settings | {"reducer": reducer, "dim": dim})
