"""Which of the benchmark's tasks a user's reducer enters, unless the user names the tasks."""

from contextlib import suppress

from replication.experiment.cell import CLASSIFY, Cell, fingerprint
from replication.experiment.inputs import Inputs
from replication.experiment.methods.dims import at_dim, can_shrink
from replication.experiment.methods.method import method_of
from replication.experiment.reduction import Reducer, collected_warnings

_TRIAL_DOCUMENTS, _TRIAL_DIM = 300, 10


def without_unfit_tasks(cells: list[Cell], inputs: Inputs) -> list[Cell]:
    """A supervised reducer enters classification alone. With few labels it would know no more than the classifier."""
    classified: dict[str, Cell] = {}
    for cell in cells:
        if cell.dataset.benchmark and cell.task == CLASSIFY and "task" not in cell.wishes.typed:
            classified.setdefault(_method(cell), cell)
    has_other_tasks = {_method(cell) for cell in cells if cell.task != CLASSIFY}
    supervised = {key for key, cell in classified.items() if key in has_other_tasks and _needs_labels(cell, inputs)}
    for key in sorted(supervised):
        inputs.note(f"reducer={classified[key].reducer.name} needs labels, so it runs only in classification.")
    return [cell for cell in cells if cell.task == CLASSIFY or _method(cell) not in supervised]


def _method(cell: Cell) -> str:
    return fingerprint(cell.reducer.name, cell.weighting.name if "weighting" in cell.wishes.typed else None)


def _needs_labels(cell: Cell, inputs: Inputs) -> bool:
    """A reducer that does not say is tried on a few documents. It needs labels if it can be fitted only with them."""
    stated = {method_of(cell.choices[group]).uses_labels for group in ("weighting", "reducer")}
    if True in stated or None not in stated:
        return True in stated
    data = inputs.representation(cell)
    reducer = Reducer(at_dim(cell, min(cell.dim, _TRIAL_DIM)) if can_shrink(cell) else cell, data)

    def can_be_fitted(without_labels: bool) -> bool:
        with suppress(Exception), collected_warnings():  # the user's code
            reducer.fit(data.labels.labelled[:_TRIAL_DOCUMENTS], whole_corpus=without_labels)
            return True
        return False

    return not can_be_fitted(without_labels=True) and can_be_fitted(without_labels=False)
