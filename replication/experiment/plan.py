"""Checking a sweep's cells against their corpora before any work starts."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from replication.corpora.corpus import Corpus
from replication.corpora.overview import what_was_read
from replication.errors import InputError
from replication.experiment import anatomy, checks, dims, methods, tuning
from replication.experiment.cell import Cell, Choice, fingerprint, targets
from replication.experiment.corpus_cache import read_corpus
from replication.experiment.embeddings import source_with_model
from replication.experiment.evaluate import uses_labels
from replication.experiment.protocols import CrossValidation
from replication.experiment.representation import Matrix, Representation, load_representation, representation_key
from replication.experiment.shipped import shipped_settings
from replication.experiment.user_code import source_digest
from replication.features.tokens import is_encoder


class Planner:
    """Completes cells with their digests, and refuses those that cannot run. Each check is made once."""

    def __init__(
        self, cache: Path, tell: Callable[[str], None] | None = None, saved_corpora: Path | None = None
    ) -> None:
        """`tell` gets notes for the user. Corpora from memory lie in `saved_corpora`, or else in the cache."""
        self.cache, self.tell, self.saved_corpora = cache, tell, saved_corpora or cache
        self._known: dict[str, Any] = {}

    def plan(self, cells: list[Cell], adapt: bool = False) -> list[Cell]:
        """With `adapt`, dims shrink to what the corpus allows, and a matrix gets no method that is for counts alone."""
        cells = [self._with_checked_methods(dims.with_settled_dim(cell)) for cell in cells]
        cells = [self._with_users_split(cell) for cell in cells]
        cells = [self._with_weighting(self._with_corpus(cell), adapt) for cell in cells]
        if adapt:
            cells = [cell for cell in cells if self._takes_its_values(cell)] or cells
            # A matrix is the same under all tokens, so the first stand for the rest.
            cells = [cell if self._has_texts(cell) else replace(cell, tokens=cells[0].tokens) for cell in cells]
        # Cells that are to be compared get the same dims, whatever their folds.
        tightest: dict[str, int] = {}
        for cell in cells:
            key = ("limit", representation_key(cell), cell.protocol.settings, cell.seed)
            limit = self._once(key, self._largest_dim, cell)
            tightest[self._space(cell)] = min(limit, tightest.get(self._space(cell), limit))
        planned: dict[str, Cell] = {}
        for cell in cells:
            cell = _within(cell, tightest[self._space(cell)], adapt)
            if not cell.dim and isinstance(data := self.representation(cell), Matrix):
                checks.check_unreduced(cell, data.values.shape)
            planned.setdefault(cell.id, cell)
            self._once(("slow", cell.corpus, cell.classifier.name), self._tell_if_slow, cell)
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
            grouped = self.corpus(cell).groups is not None
            if self._once(("inner folds", choice.settings, grouped), _has_mended_inner_folds, choice, grouped):
                return fingerprint(digest, "inner folds")[:8]
        return digest

    def _once(self, key: Any, compute: Callable[..., Any], *arguments: Any) -> Any:
        if (name := fingerprint(key)) not in self._known:
            self._known[name] = compute(*arguments)
        return self._known[name]

    def _read_corpus(self, cell: Cell) -> Corpus:
        corpus = read_corpus(cell, self.saved_corpora)
        if self.tell:
            for note in [*corpus.notes, *(what_was_read(corpus) if cell.dataset.is_users_corpus else ())]:
                self.tell(note)
        return corpus

    def _with_users_split(self, cell: Cell) -> Cell:
        """A split that comes with the user's corpus takes the place of cross-validation."""
        if not cell.dataset.is_users_corpus or self.corpus(cell).official_test is None:
            return cell
        if not isinstance(self._once(cell.protocol.settings, methods.build, cell.protocol), CrossValidation):
            return cell
        if cell.protocol.is_default:
            return replace(cell, protocol=Choice("holdout", shipped_settings("protocol")["holdout"]))
        if keys := [key for key in ("split", "test") if cell.dataset.settings.get(key) is not None]:
            raise InputError(
                f"dataset.{keys[0]} needs protocol=holdout or train_test; the folds of "
                f"protocol={cell.protocol.name} would ignore it."
            )
        if self.tell:
            self._once(("unsplit", cell.dataset.settings), self.tell, "The folds run over training and test together.")
        return cell

    def _tell_if_slow(self, cell: Cell) -> None:
        if self.tell and (remark := checks.slow_remark(cell, len(self.corpus(cell).classes))):
            self.tell(remark)

    def _with_checked_methods(self, cell: Cell) -> Cell:
        for group in (*cell.reducing_groups, "classifier"):
            choice = cell.choices[group]
            self._once((group, choice.settings), checks.check_method, group, choice, cell.seed)
        protocol = self._once(cell.protocol.settings, methods.build, cell.protocol)
        for group in ("weighting", "reducer") if protocol.reduce_whole_corpus else ():
            choice = cell.choices[group]
            if self._once(("labels", choice.settings), uses_labels, choice):
                raise InputError(
                    f"{group}={choice.name} uses the labels, which protocol={cell.protocol.name} would "
                    "leak into the held-out folds. Use protocol=strict."
                )
        return cell

    def _with_corpus(self, cell: Cell) -> Cell:
        corpus = self.corpus(cell)
        if cell.reducer.reads_text and not isinstance(corpus.documents, list):
            raise InputError(f"reducer={cell.reducer.name} reads text, and this corpus is a matrix.")
        choices = {group: replace(choice, source=self.source(cell, group)) for group, choice in cell.choices.items()}
        return replace(cell.with_choices(choices), corpus=corpus.digest)

    def _has_texts(self, cell: Cell) -> bool:
        return isinstance(self.corpus(cell).documents, list)

    def _is_encoded(self, cell: Cell) -> bool:
        if cell.reducer.reads_text or not self._has_texts(cell):
            return False
        return self._once(("encoder", cell.tokens.settings), lambda: is_encoder(methods.build(cell.tokens)))

    def _space(self, cell: Cell) -> str:
        """An encoder's few columns do not limit the dims of the counts beside it."""
        return representation_key(cell) if self._is_encoded(cell) else cell.corpus

    def _with_weighting(self, cell: Cell, adapt: bool) -> Cell:
        if self._has_texts(cell) and not self._is_encoded(cell):
            return cell
        data = self.representation(cell)
        assert isinstance(data, Matrix)
        values, key = data.values.data, representation_key(cell)
        if adapt and not self._once(("counts", key), _are_counts, values):
            return replace(cell, weighting=Choice("count", shipped_settings("weighting")["count"]))
        if cell.weighting.name != "count" and self._once(("least", key), values.min) < 0:
            raise InputError(
                f"weighting={cell.weighting.name} is for counts, "
                "and this matrix has negative values. Use weighting=count."
            )
        return cell

    def _takes_its_values(self, cell: Cell) -> bool:
        if self._has_texts(cell) and not self._is_encoded(cell):
            return True
        data = self.representation(cell)
        assert isinstance(data, Matrix)
        is_signed = self._once(("least", representation_key(cell)), data.values.data.min) < 0
        if not (is_signed and self._once(("signs", cell.reducer.settings), checks.refuses_signs, cell.reducer)):
            return True
        if self.tell:
            note = f"reducer={cell.reducer.name} is left out: it is for counts, and this matrix has negative values."
            self._once(note, self.tell, note)
        return False

    def _largest_dim(self, cell: Cell) -> int:
        data, protocol = self.representation(cell), methods.build(cell.protocol)
        fitted_on = [split.train for split in protocol.splits(data.labels, cell.seed)]
        if protocol.reduce_whole_corpus:
            fitted_on = [np.arange(len(data.labels.y))]
        if not (limit := min(map(data.largest_dim, fitted_on))):
            raise InputError("The vocabulary of the training documents is empty. Lower tokens.min_documents=.")
        return limit


def _within(cell: Cell, limit: int, adapt: bool) -> Cell:
    if cell.dim <= limit:
        return cell
    if adapt and dims.can_shrink(cell):
        return dims.at_dim(cell, limit)
    raise InputError(
        f"dim={cell.dim} is too large for {cell.dataset.name}: the documents and terms that are "
        f"fitted on allow {limit} at most. Lower dim=."
    )


def _are_counts(values: np.ndarray) -> bool:
    return bool((values == np.abs(values).round()).all())


def _has_mended_inner_folds(choice: Choice, grouped: bool) -> bool:
    """Format-1 studies may hold results of such methods whose inner folds leaked. Those must not be reused."""
    method = methods.build(choice)
    standardized_inside = choice.standardize and anatomy.grid_parameter(method)
    return bool(standardized_inside or (grouped and tuning.with_inner_folds(method)))
