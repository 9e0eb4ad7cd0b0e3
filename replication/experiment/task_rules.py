"""What a task asks of a cell: the settings that it has no use for, the corpus that it needs, and its references."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from replication.corpora.corpus import Labels
from replication.experiment.cell import ABSENT, CLASSIFY, FILE_READER, Cell, Choice, Wishes
from replication.experiment.methods.method import Method
from replication.experiment.protocols import CrossValidation
from replication.experiment.shipped import shipped_choice
from replication.reducers.bm25 import BM25
from replication.tasks.task import Task

NO_PROTOCOL = Choice("none", {"_target_": "replication.experiment.protocols.WholeCorpus"})


def for_its_task(cell: Cell, describe: Callable[[Choice], Method], note: Callable[[str], None]) -> Cell:
    """Without the choices that its task ignores, so that cells which differ only in those become one."""
    task: Task = describe(cell.task).example
    unused = {} if task.uses_classifier else {"classifier": ABSENT}
    unused |= {} if task.uses_protocol else {"protocol": NO_PROTOCOL}
    for group in sorted(unused.keys() & cell.wishes.typed):
        note(f"{group}= does not apply to task={cell.task.name}, which ignores it.")
    cell = _with(cell, unused)
    is_open = cell.protocol.is_default and cell.task != CLASSIFY
    if is_open and isinstance(describe(cell.protocol).example, CrossValidation):
        cell = _with(cell, {"protocol": shipped_choice("protocol", "train_test")})
    is_file = cell.dataset.settings.get("_target_") == FILE_READER
    if is_file and not task.needs_labels and cell.dataset.settings.get("keep_unlabelled") is None:
        cell = replace(cell, dataset=cell.dataset.with_settings(keep_unlabelled=True))
    if isinstance(describe(cell.reducer).example, BM25):
        cell = _with(cell, {"weighting": shipped_choice("weighting", "count")})
        cell = (
            _with(cell, {"tokens": shipped_choice("tokens", "letters")}) if describe(cell.tokens).is_encoder else cell
        )
    return cell


def needs_stop_words(cell: Cell, task: Task, has_texts: bool) -> bool:
    """By default, the user's texts keep their stop words wherever labels are learnt: "not" can decide a class."""
    return cell.tokens.is_default and cell.dataset.is_users_corpus and has_texts and task.teaches


def with_stop_words(cell: Cell) -> Cell:
    return replace(cell, tokens=Choice("words", cell.tokens.settings | {"keep_stop_words": True}))


def lack_of_corpus(cell: Cell, task: Task, labels: Labels) -> str | None:
    """What the corpus lacks for the task, if anything."""
    name, own, given = f"task={cell.task.name}", cell.dataset.is_users_corpus, cell.dataset.is_given
    if task.needs_queries and labels.judgements is None:
        keys = "queries= and judgements=" if given else "dataset.queries= and dataset.judgements="
        keys += "" if given else ". In a table of pairs, name the column of questions with dataset.query_text="
        remedy = f"Give them with {keys}." if own else "Choose a collection, such as dataset=nfcorpus."
        return f"{name} needs queries and relevance judgements, and this corpus has none. {remedy}"
    if task.needs_labels and not labels.classes:
        remedy = (
            "Give labels=." if given else "Name their column with dataset.label=, or their file with dataset.labels=."
        )
        other = "search" if labels.judgements is not None else "neighbours"
        return f"{name} needs labels, and this corpus has none. {remedy + ' ' if own else ''}task={other} needs none."
    return None


def misfit_of_method(cell: Cell, task: Task, methods: dict[str, Method], has_texts: bool) -> str | None:
    """Why the task cannot use the cell's weighting or reducer, if it cannot."""
    for group, method in methods.items():
        if method.uses_labels and not task.teaches:
            return f"{group}={method.choice.name} uses labels, and task={cell.task.name} gives it none."
    name = f"reducer={cell.reducer.name}"
    if task.needs_unreduced and cell.reducer.reads_text:
        return f"{name} reads text, so task={cell.task.name} has no full vectors to compare its features with."
    if isinstance(methods["reducer"].example, BM25) and not (task.needs_queries and has_texts):
        return f"{name} is for task=search on texts."
    return None


def references(cell: Cell, task: Task, has_texts: bool) -> Iterator[Cell]:
    """What a reduced cell is measured against: the unreduced vectors and, in a search of texts, BM25."""
    plain = replace(cell, dim=0, published=None, wishes=Wishes(), corrections=[])
    for name in ("none", "bm25") if task.needs_queries and has_texts else ("none",):
        yield _with(plain, {"reducer": shipped_choice("reducer", name), "quantiser": ABSENT})


def _with(cell: Cell, choices: dict[str, Choice]) -> Cell:
    overridden = [key for key in cell.overridden if key.partition(".")[0] not in choices]
    return replace(cell.with_choices(choices), overridden=overridden) if choices else cell
