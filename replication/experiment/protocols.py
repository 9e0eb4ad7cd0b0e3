"""How a corpus is split. The splits depend on the labels, the groups and the seed alone."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedKFold, train_test_split

from replication.corpora.corpus import Labels
from replication.errors import InputError
from replication.experiment.group_folds import group_folds
from replication.tasks.few_labels import few_of_each
from replication.tasks.task import Split
from replication.wording import counted

VALIDATION, TEST = "validation", "test"


@dataclass
class CrossValidation:
    folds: int
    reduce_whole_corpus: bool

    def splits(self, labels: Labels, seed: int) -> list[Split]:
        if not isinstance(self.folds, int) or self.folds < 2:
            raise InputError(f"folds must be a whole number of at least 2; got {self.folds!r}.")
        remedy = "Lower folds=, merge or remove that class, or set dataset.positive=."
        _check_class_sizes(labels, self.folds, f"the {self.folds} folds", remedy)
        pairs = _stratified_folds(labels.y, labels.groups, self.folds, seed)
        return [Split(train, {str(fold): test}) for fold, (train, test) in enumerate(pairs)]


@dataclass
class Holdout:
    validation: float
    test: float
    reduce_whole_corpus: bool = False
    per_class: int | None = None  # train on only so many documents of each class

    def splits(self, labels: Labels, seed: int) -> list[Split]:
        if not (0 <= self.validation <= 0.5 and 0 < self.test <= 0.5):
            raise InputError("protocol.validation must be from 0 to 0.5, and protocol.test above 0 and at most 0.5.")
        if self.per_class is not None and not (isinstance(self.per_class, int) and self.per_class > 0):
            raise InputError(f"protocol.per_class must be a whole number from 1 up; got {self.per_class!r}.")
        if labels.official_test is None:
            _check_class_sizes(labels, 3, "the 3 parts of a holdout", "Merge or remove that class.")
            train, test = _hold_out(labels, np.arange(len(labels.y)), self.test, seed)
        else:
            train, test = np.flatnonzero(~labels.official_test), np.flatnonzero(labels.official_test)
        validation = None
        if labels.official_validation is not None:  # never trained on, even where it is not scored
            validation = np.flatnonzero(labels.official_validation)
            train = np.setdiff1d(train, validation)
        if len(np.unique(labels.y[train])) < 2:
            raise InputError("The training documents of this split have only one class.")
        if self.validation and validation is None:
            train, validation = _hold_out(labels, train, self.validation, seed)
        held_out = {VALIDATION: validation, TEST: test} if self.validation and validation is not None else {TEST: test}
        if self.per_class:
            train = few_of_each(labels, train, self.per_class, np.random.RandomState(seed))
        return [Split(train, held_out)]


@dataclass
class WholeCorpus:
    """For an export, and for a task that makes its own split. Nothing is held out, so a reducer may see the labels."""

    reduce_whole_corpus: bool = False

    def splits(self, labels: Labels, seed: int) -> list[Split]:
        return [Split(np.arange(len(labels.y)), {})]


def _hold_out(labels: Labels, rows: np.ndarray, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    if labels.groups is not None:
        kept, held = _stratified_folds(labels.y[rows], labels.groups[rows], round(1 / share), seed)[0]
        return rows[kept], rows[held]
    shared = rows[np.bincount(labels.y[rows])[labels.y[rows]] > 1]  # the only document of a class stays to train on
    if not len(shared):
        raise InputError("The training documents are too few to spare a validation split. Use protocol=train_test.")
    n_classes = len(np.unique(labels.y[shared]))
    size = min(max(round(share * len(rows)), n_classes), len(shared) - n_classes)
    _, held = train_test_split(shared, test_size=size, stratify=labels.y[shared], random_state=seed)
    return np.setdiff1d(rows, held), np.sort(held)


def _stratified_folds(
    y: np.ndarray, groups: np.ndarray | None, folds: int, seed: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    if groups is None:
        return list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(y, y))
    n_groups = len(np.unique(groups))
    if n_groups >= folds:
        pairs = group_folds(y, groups, folds, seed)
        if all(len(test) and len(np.unique(y[train])) > 1 for train, test in pairs):
            return pairs
    raise InputError(
        f"The {n_groups} groups cannot be split into {folds} folds that all have two classes to train on. "
        "Lower folds=, or choose a finer dataset.group=. The copies of a document are one group too, unless "
        "dataset.group_repeats=false."
    )


def _check_class_sizes(labels: Labels, least: int, parts: str, remedy: str) -> None:
    sizes = np.bincount(labels.y, minlength=len(labels.classes))
    if sizes.min() < least:
        name = labels.classes[sizes.argmin()][:60]
        raise InputError(f"The class {name!r} has {counted(sizes.min(), 'document')}, fewer than {parts}. {remedy}")
