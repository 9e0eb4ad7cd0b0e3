"""Turning the cells that were asked for into the cells that will run, before any work starts."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from replication.classifiers.functional_tree import FunctionalTreeClassifier
from replication.corpora.corpus import Corpus
from replication.corpora.inspection import what_was_read
from replication.errors import InputError, LeftOutError
from replication.experiment.budgets import with_budget_spent, within_a_quarter, within_budget
from replication.experiment.cell import ABSENT, CLASSIFY, Cell, Choice, fingerprint, targets
from replication.experiment.corrections import corrections, source_with_inner_folds
from replication.experiment.embeddings import source_with_model
from replication.experiment.methods.dims import at_dim, can_shrink, with_settled_dim
from replication.experiment.methods.method import Method, method_of
from replication.experiment.methods.user_code import source_digest
from replication.experiment.protocols import CrossValidation
from replication.experiment.quantising import code_size
from replication.experiment.representation import Matrix, Representation, load_representation, representation_key
from replication.experiment.shipped import shipped_choice
from replication.experiment.sizes import FLOAT_BYTES, unquantised_bytes
from replication.experiment.store.corpus_cache import read_corpus
from replication.experiment.task_rules import for_its_task, lack_of_corpus, misfit_of_method, references
from replication.features.scaling import MAX_DENSE_ENTRIES
from replication.quantisers.from_faiss import FaissQuantiser
from replication.quantisers.quantiser import HOW_TO_GET_FAISS, has_faiss
from replication.reducers.bm25 import BM25
from replication.reducers.truncation import Truncation
from replication.tasks.task import Task

_MANY_CLASSES = 100


class Planner:
    """Gives cells their identity, and refuses those that cannot run. Each check is made once.

    `notes` holds what the user should know of the corpora and of changes to the grid. `tell` gets each as it arises.
    """

    def __init__(
        self, cache: Path, tell: Callable[[str], None] | None = None, saved_corpora: Path | None = None
    ) -> None:
        """Corpora that were given in memory lie in `saved_corpora`, or else in the cache."""
        self.cache, self.tell, self.saved_corpora = cache, tell, saved_corpora or cache
        self.notes: list[str] = []
        self._known: dict[str, Any] = {}

    def plan(self, cells: list[Cell], adapt: bool = False) -> list[Cell]:
        """With `adapt`, dims shrink to what the corpus allows, and methods for counts are kept from other matrices."""
        cells = self._prepared(cells, adapt)
        if adapt:
            cells = [cell for cell in cells if self._accepts_its_input(cell)] or cells
            # A ready-made matrix is the same under all tokens, so the first choice stands for the rest.
            cells = [cell if self._has_texts(cell) else replace(cell, tokens=cells[0].tokens) for cell in cells]
        # Cells that are to be compared get the same dims, whatever their folds.
        limits: dict[str, int] = {}
        for cell in cells:
            limit, space = self._training_size(cell)[0], self._feature_space(cell)
            limits[space] = min(limit, limits.get(space, limit))
        cells = self._possible(cells, lambda cell: self._sized(cell, limits[self._feature_space(cell)], adapt))
        for cell in cells:
            self._check_classifier(cell)
        planned: dict[str, Cell] = {}
        for cell in (*cells, *self._references(cells, adapt)):
            cell = replace(cell, corrections=self.corrections(cell))
            planned.setdefault(cell.id, cell)
        return list(planned.values())

    def corpus(self, cell: Cell) -> Corpus:
        digest = cell.corpus if cell.dataset.is_given else None
        return self._once(("corpus", cell.dataset.settings, digest), self._read_corpus, cell)

    def representation(self, cell: Cell) -> Representation:
        return self._once(representation_key(cell), load_representation, cell, self.cache, self.corpus(cell))

    def stored_representation(self, cell: Cell) -> Representation:
        self.stored_corpus(cell)
        return self.representation(cell)

    def stored_corpus(self, cell: Cell) -> Corpus:
        """For a cell that ran before, whose corpus must still be the same."""
        if (found := self.corpus(cell).digest) != cell.corpus:
            raise InputError(
                f"The corpus {cell.dataset.name} is not the study's: "
                f"its digest is {found[:12]}, not {cell.corpus[:12]}. If it was edited, run the sweep again."
            )
        return self.corpus(cell)

    def source(self, cell: Cell, group: str) -> str | None:
        """The digest of the code that this part of the cell would run now."""
        choice = cell.choices[group]
        if choice.is_given:
            return choice.source
        digest = self._once(("source", [*targets(choice.settings)]), source_digest, choice.settings)
        if choice.is_pretrained:
            digest = self._once(("model", choice.settings), source_with_model, choice, digest)
        if group in ("reducer", "classifier"):
            return source_with_inner_folds(digest, self._method(choice), self.corpus(cell).groups is not None)
        return digest

    def corrections(self, cell: Cell) -> list[str]:
        holds_out, distinct = not self._method(cell.protocol).example.reduce_whole_corpus, self._training_size(cell)[1]
        key = ("corrections", cell.key(*cell.reducing_groups), cell.dim, holds_out, distinct)
        return self._once(key, corrections, cell, holds_out, distinct)

    def _once(self, key: Any, compute: Callable[..., Any], *arguments: Any) -> Any:
        if (name := fingerprint(key)) not in self._known:
            self._known[name] = compute(*arguments)
        return self._known[name]

    def _method(self, choice: Choice) -> Method:
        return self._once(("method", choice.settings, choice.is_given and choice.source), method_of, choice)

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
            if self.tell:
                self.tell(text)

    def _read_corpus(self, cell: Cell) -> Corpus:
        corpus = read_corpus(cell, self.saved_corpora)
        for note in [*corpus.notes, *(what_was_read(corpus) if cell.dataset.is_users_corpus else ())]:
            self._note(note)
        return corpus

    def _task(self, cell: Cell) -> Task:
        return self._method(cell.task).example

    def _prepared(self, cells: list[Cell], adapt: bool) -> list[Cell]:
        """With all but their sizes settled. The checks that need no corpus come first."""
        cells = [self._without_needless_encoder(cell) for cell in cells]
        cells = [with_budget_spent(with_settled_dim(for_its_task(cell, self._method, self._note))) for cell in cells]
        cells = self._possible(cells, lambda cell: self._with_checked_methods(cell, adapt))
        cells = self._possible(cells, lambda cell: self._with_checked_corpus(cell, adapt))
        return [self._with_weighting(self._with_digests(self._with_users_split(cell)), adapt) for cell in cells]

    def _without_needless_encoder(self, cell: Cell) -> Cell:
        """An experiment's encoder is for texts. Vectors must not need its extra or its model."""
        is_unasked = cell.tokens.is_pretrained and "tokens" not in cell.wishes.typed
        if is_unasked and cell.dataset.settings.get("keep_unlabelled") and not self._has_texts(cell):
            return replace(cell, tokens=shipped_choice("tokens", "letters"))
        return cell

    def _possible(self, cells: list[Cell], step: Callable[[Cell], Cell]) -> list[Cell]:
        """The cells after the step, without those that it leaves out. It is an error if none remains."""
        kept, reasons = [], []
        for cell in cells:
            try:
                kept.append(step(cell))
            except LeftOutError as error:
                reasons.append(str(error))
        if reasons and not kept:
            raise InputError(reasons[-1])
        for reason in reasons:
            self._note(f"Left out: {reason}")
        return kept

    def _references(self, cells: list[Cell], adapt: bool) -> list[Cell]:
        asking = [cell for cell in cells if cell.wishes.wants_references and (cell.dim or cell.is_quantised)]
        asking = [cell for cell in asking if cell.wishes.budget or not cell.is_plain_classification]
        wanted = {one.slot: one for cell in asking for one in references(cell, self._task(cell), self._has_texts(cell))}
        asked_for = {cell.id for cell in cells}
        added = [cell for cell in self._prepared(list(wanted.values()), adapt) if cell.id not in asked_for]
        added = [cell for cell in added if not self._is_too_large_for_its_classifier(cell)]
        if names := dict.fromkeys(f"reducer={cell.reducer.name}" for cell in added):
            self._note(f"Added for comparison: {' and '.join(names)}. To do without, set references=false.")
        return added

    def _with_checked_corpus(self, cell: Cell, adapt: bool) -> Cell:
        _refuse(lack_of_corpus(cell, self._task(cell), self.corpus(cell).labels), cell, "task", adapt)
        methods = {group: self._method(cell.choices[group]) for group in cell.reducing_groups if group != "tokens"}
        _refuse(misfit_of_method(cell, self._task(cell), methods, self._has_texts(cell)), cell, "reducer", adapt)
        return cell

    def _sized(self, cell: Cell, limit: int, adapt: bool) -> Cell:
        reducer, columns = self._method(cell.reducer), None
        if adapt and cell.wishes.budget and "bytes" not in cell.wishes.typed:
            data = self.representation(cell)
            cell = within_a_quarter(cell, unquantised_bytes(data.values)) if isinstance(data, Matrix) else cell
        if (cell.is_quantised and not cell.dim) or isinstance(reducer.example, Truncation):
            data = self.representation(cell)
            if not (isinstance(data, Matrix) and data.is_dense) and (reducer.is_identity or cell.dim):
                which = f"reducer={cell.reducer.name}" if cell.dim else f"quantiser={cell.quantiser.name} alone"
                raise LeftOutError(
                    f"{which} is for embeddings. Reduce term counts first, for example with reducer=svd."
                )
            if isinstance(reducer.example, BM25):
                raise LeftOutError(f"reducer={cell.reducer.name} takes no quantiser.")
            columns = len(data.terms) if reducer.is_identity and isinstance(data, Matrix) else None
        return _within(within_budget(cell, limit, columns, partial(self._bytes, cell.quantiser)), limit, adapt)

    def _bytes(self, quantiser: Choice, width: int) -> int:
        if quantiser == ABSENT:
            return FLOAT_BYTES * width
        return self._once(
            ("bytes", quantiser.settings, quantiser.source, width), code_size, self._method(quantiser), width
        )

    def _with_checked_methods(self, cell: Cell, adapt: bool) -> Cell:
        if isinstance(self._method(cell.quantiser).example, FaissQuantiser) and not has_faiss():
            _refuse(f"quantiser={cell.quantiser.name} needs Faiss. {HOW_TO_GET_FAISS}", cell, "quantiser", adapt)
        for group in (*cell.reducing_groups, "quantiser", "classifier"):
            if (choice := getattr(cell, group)) != ABSENT:
                self._once(("check", group, choice.settings, choice.source), self._method(choice).check, group)
        whole_corpus = self._method(cell.protocol).example.reduce_whole_corpus
        for group in ("weighting", "reducer"):
            name, method = f"{group}={cell.choices[group].name}", self._method(cell.choices[group])
            if whole_corpus and method.uses_labels:
                raise InputError(
                    f"{name} uses the labels, which protocol={cell.protocol.name} would leak into the held-out folds. "
                    "Use protocol=strict."
                )
            if not whole_corpus and method.uses_labels is None and cell.task == CLASSIFY:
                self._note(
                    f"{name} is given the training labels, so it does not count as unsupervised. If it needs none, "
                    "set _supervised_ to false, in its file or as an attribute of the object."
                )
        return cell

    def _with_users_split(self, cell: Cell) -> Cell:
        """A split that comes with the user's corpus takes the place of cross-validation."""
        if not cell.dataset.is_users_corpus or self.corpus(cell).official_test is None:
            return cell
        if not isinstance(self._method(cell.protocol).example, CrossValidation):
            return cell
        if cell.protocol.is_default:
            return replace(cell, protocol=shipped_choice("protocol", "holdout"))
        if keys := [key for key in ("split", "test") if cell.dataset.settings.get(key) is not None]:
            raise InputError(
                f"dataset.{keys[0]} needs protocol=holdout or train_test; the folds of "
                f"protocol={cell.protocol.name} would ignore it."
            )
        self._note("The folds run over the training and test documents together.")
        return cell

    def _with_digests(self, cell: Cell) -> Cell:
        if cell.reducer.reads_text and not self._has_texts(cell):
            raise InputError(f"reducer={cell.reducer.name} reads text, but this corpus is a matrix.")
        choices = {group: replace(choice, source=self.source(cell, group)) for group, choice in cell.choices.items()}
        return replace(cell.with_choices(choices), corpus=self.corpus(cell).digest)

    def _has_texts(self, cell: Cell) -> bool:
        return isinstance(self.corpus(cell).documents, list)

    def _is_encoded(self, cell: Cell) -> bool:
        return self._has_texts(cell) and not cell.reducer.reads_text and self._method(cell.tokens).is_encoder

    def _feature_space(self, cell: Cell) -> str:
        """An encoder's few columns do not limit the dims of the term counts beside it."""
        return cell.task.name + (representation_key(cell) if self._is_encoded(cell) else cell.corpus)

    def _values_are(self, cell: Cell, test: Callable[[np.ndarray], bool]) -> bool:
        """For tests that term counts always pass. A ready-made matrix or an encoder's may fail them."""
        if self._has_texts(cell) and not self._is_encoded(cell):
            return True
        data = self.representation(cell)
        assert isinstance(data, Matrix)
        values = data.values if isinstance(data.values, np.ndarray) else data.values.data
        return self._once((test.__name__, representation_key(cell)), test, values)

    def _with_weighting(self, cell: Cell, adapt: bool) -> Cell:
        if adapt and not self._values_are(cell, _counts):
            return replace(cell, weighting=shipped_choice("weighting", "count"))
        if cell.weighting.name != "count" and not self._values_are(cell, _nonnegative):
            raise InputError(
                f"weighting={cell.weighting.name} is for counts, but this matrix has negative values. "
                "Use weighting=count."
            )
        return cell

    def _accepts_its_input(self, cell: Cell) -> bool:
        if self._values_are(cell, _nonnegative) or not self._method(cell.reducer).needs_nonnegative:
            return True
        self._note(f"reducer={cell.reducer.name} is left out: it is for counts, and this matrix has negative values.")
        return False

    def _training_size(self, cell: Cell) -> tuple[int, int]:
        """Over all splits: the largest possible dim, and the fewest distinct documents that a reducer is fitted on."""

        def measure() -> tuple[int, int]:
            data, protocol = self.representation(cell), self._method(cell.protocol).example
            splits = [split for split in self._task(cell).splits(protocol, data.labels, cell.seed) if not split.repeat]
            fitted_on = [data.labels.documents] if protocol.reduce_whole_corpus else [s.fitted_on for s in splits]
            if not (limit := min(map(data.largest_dim, fitted_on))):
                raise InputError("The vocabulary of the training documents is empty. Lower tokens.min_documents=.")
            return limit, min(len(np.unique(data.first_copy[rows])) for rows in fitted_on)

        key = ("size", representation_key(cell), cell.task.settings, cell.protocol.settings, cell.seed)
        return self._once(key, measure)

    def _is_too_large_for_its_classifier(self, cell: Cell) -> bool:
        if cell.classifier == ABSENT or cell.is_quantised or not self._method(cell.reducer).is_identity:
            return False
        data = self.representation(cell)
        is_large = isinstance(data, Matrix) and math.prod(data.values.shape) > MAX_DENSE_ENTRIES
        return is_large and self._method(cell.classifier).needs_dense

    def _check_classifier(self, cell: Cell) -> None:
        classifier, name = self._method(cell.classifier), f"classifier={cell.classifier.name}"
        if self._is_too_large_for_its_classifier(cell):
            raise InputError(
                f"{name} needs dense input, and the unreduced matrix has more than {MAX_DENSE_ENTRIES:,} entries, "
                "which is too large for that. Use logistic, xgboost or decision_tree with reducer=none."
            )
        n_classes = len(self.corpus(cell).classes)
        if n_classes >= _MANY_CLASSES and isinstance(classifier.example, FunctionalTreeClassifier):
            self._note(
                f"{name} fits a model for each of {n_classes} classes at every node, so a cell may take minutes. "
                "random_forest and logistic are much quicker here."
            )


def _refuse(reason: str | None, cell: Cell, key: str, adapt: bool) -> None:
    """A grid that adapts leaves such a cell out, unless the user chose this key."""
    if reason:
        raise (LeftOutError if adapt and key not in cell.wishes.typed else InputError)(reason)


def _within(cell: Cell, limit: int, adapt: bool) -> Cell:
    if cell.dim <= limit:
        return cell
    if adapt and can_shrink(cell):
        return at_dim(cell, limit)
    raise InputError(
        f"dim={cell.dim} is too large for {cell.dataset.name}: its training documents and terms allow {limit} at most. "
        "Lower dim=."
    )


def _counts(values: np.ndarray) -> bool:
    return bool((values == np.abs(values).round()).all())


def _nonnegative(values: np.ndarray) -> bool:
    return bool(values.min() >= 0)
