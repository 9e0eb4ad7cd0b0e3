"""The Python interface: run a comparison, and read a study. docs/python.md is its manual."""

import tempfile
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from replication.analysis.compare.against_baseline import USUAL_BASELINE
from replication.analysis.compare.view import View
from replication.analysis.documents import predictions_table
from replication.analysis.tables.collect import open_tables
from replication.commands.call import Call
from replication.commands.launching import for_compare
from replication.commands.monitor import Monitor
from replication.commands.sweep import destination_of, failures_text, print_warnings
from replication.comparison import Comparison
from replication.corpora.memory import corpus_from, is_matrix
from replication.errors import InputError
from replication.experiment.running.runner import Outcome, run
from replication.experiment.store.corpus_cache import save_corpus
from replication.experiment.store.study import Study
from replication.publish import publish, sections
from replication.report.document import Figure, Table
from replication.tracking.tracker import Tracker

Folder = str | PathLike[str]
Methods = Iterable[Any] | Mapping[str, Any] | None


def compare(
    texts: Any,
    labels: Any = None,
    reducers: Methods = None,
    dims: Iterable[int] | int | None = None,
    classifiers: Methods = None,
    seeds: Iterable[int] | int | None = None,
    *,
    task: Iterable[str] | str | None = None,
    quantisers: Methods = None,
    bytes: Iterable[int] | int | None = None,
    queries: Any = None,
    judgements: Any = None,
    groups: Any = None,
    split: Any = None,
    baseline: str = USUAL_BASELINE,
    output: Folder | None = None,
    overrides: Iterable[str] = (),
) -> Comparison:
    """Compare reductions of a corpus, as `fuzzylash run experiment=compare` does. None keeps that experiment's value.

    For vectors that come without labels, with queries or with `bytes`, the defaults are those of experiment=shrink,
    unless `reducers` or `dims` are given.

    Parameters
    ----------
    texts : a text for each document, or a sparse or dense matrix with a row for each.
    labels : each document's class. Search and neighbours need none.
    reducers, classifiers : names of config files or scikit-learn estimators, in a list or, by name, in a dict.
    dims : they reach the last step of a reducer that has `n_components` or `k`, and shrink to fit a small corpus.
    seeds : each seeds the folds, and every `random_state` that is None.
    task : by default "search" if there are queries, "classify" if there are labels, and otherwise "neighbours".
    quantisers : names of config files, or objects with `fit`, `encode` and `decode`.
    bytes : budgets for each document, which take the place of `dims`.
    queries : in the same form as the documents. The ids of both are the keys of a dict, a pandas index or positions.
    judgements : {query: {document: grade}}, or rows of a query's id, a document's id and a grade.
    groups : for each document, a value whose documents stay in one fold.
    split : "train" or "test" for each document, in place of cross-validation.
    baseline : the reducer that the report and `against_baseline` compare the others with.
    output : a study's folder, which resumes and gets a report and an MLflow view. By default nothing is kept.
    overrides : any other key of `fuzzylash run`, such as "weighting=tfidf" or "dataset.positive=spam".
    """
    usual = "search" if queries is not None else "classify" if labels is not None else "neighbours"
    call = Call(reducers, classifiers, dims, seeds, split is not None, overrides, quantisers, bytes, task, usual)
    call.shrinks = reducers is None and dims is None and (usual != "classify" or bytes is not None) and is_matrix(texts)
    sweep = call.sweep()
    names = list(dict.fromkeys(cell.reducer.name for cell in sweep.cells))
    added = ["none"] if any(cell.wishes.budget or not cell.is_plain_classification for cell in sweep.cells) else []
    added += ["bm25"] if queries is not None else []
    if baseline not in (*names, USUAL_BASELINE, *added):
        raise InputError(f"The baseline {baseline} is not among the reducers: {', '.join(names)}.")
    readings = [(cell.dataset.settings["positive"], "keep_unlabelled" in cell.dataset.settings) for cell in sweep.cells]
    corpora = {
        how: corpus_from(texts, labels, groups, split, *how, queries, judgements) for how in dict.fromkeys(readings)
    }
    cells = [replace(cell, corpus=corpora[how].digest) for cell, how in zip(sweep.cells, readings, strict=True)]
    launch = for_compare(sweep.config, cells, len(next(iter(corpora.values())).y))

    scratch = tempfile.TemporaryDirectory(prefix="fuzzylash-") if output is None else None
    study = Study.opened(Path(scratch.name if scratch else output or "").expanduser().absolute())
    tracker = None if scratch else Tracker(study, destination_of(sweep.config))
    for corpus in corpora.values():
        save_corpus(study.cache, corpus)
        assert corpus.originals is not None
        study.write_originals(corpus.digest, corpus.originals)
    outcome = run(cells, study, launch, adapt=sweep.config.hydra.sweeper.adapt, observer=Monitor(study, tracker))
    print_warnings(outcome.records, study)
    chosen = None if baseline == USUAL_BASELINE else baseline
    if tracker and (problem := publish(study, tracker, chosen).tracking_error):
        warnings.warn(problem, stacklevel=2)
    _tell_failures(outcome)
    return Comparison(study, chosen, scratch, outcome.cells)


def load_results(study: Folder, *, outdated: bool = False, **where: Any) -> pd.DataFrame:
    """The rows of results.csv, for a study's or a report's folder. Keywords choose cells: dim=[10, 50].

    Rows whose corpus or code has changed since are left out, with a warning, unless `outdated` is true.
    """
    tables = open_tables(Path(study)).where(where, as_requested=True)
    return tables.results.reset_index(drop=True) if outdated else tables.current_results()


def load_tables(
    study: Folder, metric: str | None = None, *, baseline: str | None = None, **where: Any
) -> dict[str, pd.DataFrame]:
    """The numbers of every table and figure of the report, by the name of its file."""
    view = View.of(open_tables(Path(study)).where(where), metric, baseline=baseline)
    blocks = [block for section in sections(view) for block in section.blocks]
    return {block.name: block.exported for block in blocks if isinstance(block, Table | Figure)}


def load_predictions(study: Folder, **where: Any) -> pd.DataFrame:
    """A row per held-out document of the one cell that the keywords choose; of several seeds, the lowest."""
    return predictions_table(Study.opened(study), open_tables(Path(study)), where)


def _tell_failures(outcome: Outcome) -> None:
    """What did finish is worth returning, so only a total failure is an error."""
    if outcome.failures:
        message = f"{failures_text(outcome)}\nThe first of them:\n{outcome.failures[0].traceback}"
        if not outcome.records:
            raise InputError(message)
        warnings.warn(message, RuntimeWarning, stacklevel=3)
