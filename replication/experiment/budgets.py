"""A cell's size: the dim and the quantiser's setting that use the budget `bytes`, within what the corpus allows."""

from bisect import bisect_right
from copy import copy
from dataclasses import replace
from functools import partial

from replication.errors import InputError, LeftOutError
from replication.experiment.cell import Cell
from replication.experiment.inputs import Inputs
from replication.experiment.methods.dims import at_dim, can_shrink
from replication.experiment.representation import Matrix
from replication.experiment.sizes import unquantised_bytes
from replication.quantisers.quantiser import FEATURES_PER_BYTE
from replication.reducers.bm25 import BM25
from replication.reducers.truncation import Truncation
from replication.wording import counted

_MOST_FEATURES_PER_BYTE = 8  # a bit each


def sized(cell: Cell, inputs: Inputs, limit: int, adapt: bool) -> Cell:
    """`limit` is the largest possible dim. With `adapt`, a larger one shrinks to it."""
    is_suggested = adapt and cell.wishes.budget and "bytes" not in cell.wishes.typed and not cell.dataset.benchmark
    if is_suggested and isinstance(data := inputs.representation(cell), Matrix):
        cell = _within_a_quarter(cell, unquantised_bytes(data.values))
    asked, cell = cell, _within_budget(cell, inputs, limit)
    if cell.dim != asked.dim and "dim" in cell.wishes.typed:
        inputs.note(f"With quantiser={cell.quantiser.name}, bytes= chooses the dim, so dim= is ignored.")
    if cell.dim <= limit:
        return cell
    if adapt and can_shrink(cell):
        return at_dim(cell, limit)
    raise InputError(
        f"dim={cell.dim} is too large for {cell.dataset.name}: its training documents and terms allow {limit} at most. "
        "Lower dim=."
    )


def _columns(cell: Cell, inputs: Inputs) -> int | None:
    """The width of the vectors, if they are quantised unreduced. Term counts can neither be that nor be truncated."""
    reducer = inputs.method(cell.reducer)
    truncates, is_unreduced = isinstance(reducer.example, Truncation), cell.is_quantised and reducer.is_identity
    if cell.is_quantised and isinstance(reducer.example, BM25):
        raise LeftOutError(f"reducer={cell.reducer.name} takes no quantiser.")
    if not (truncates or is_unreduced):
        return None
    if not (isinstance(data := inputs.representation(cell), Matrix) and data.is_dense):
        which = f"reducer={cell.reducer.name}" if truncates else f"quantiser={cell.quantiser.name} alone"
        reason = f"{which} is for embeddings. Reduce term counts first, for example with reducer=svd."
        if not inputs.has_texts(cell):
            reason += " If the matrix does hold embeddings, set dataset.matrix=vectors."
        raise LeftOutError(reason)
    return len(data.terms) if is_unreduced else None


def _within_budget(cell: Cell, inputs: Inputs, limit: int) -> Cell:
    columns, size_of = _columns(cell, inputs), partial(inputs.bytes_of, cell.quantiser)
    budget, names = cell.wishes.budget, f"reducer={cell.reducer.name} with quantiser={cell.quantiser.name}"
    if cell.quantiser.spends_budget:
        n_bytes = cell.quantiser.settings["n_bytes"]
        if can_shrink(cell) and cell.dim and cell.wishes.leaves_dim_open:
            cell = at_dim(cell, min(FEATURES_PER_BYTE * n_bytes, limit))
        takes_surplus = getattr(inputs.method(cell.quantiser).example, "takes_surplus_bytes", False)
        if (width := cell.dim or columns) and width < n_bytes and not takes_surplus:
            raise LeftOutError(f"{names} cannot spend {counted(n_bytes, 'byte')} on {counted(width, 'feature')}.")
        return cell
    if budget is None or not (cell.dim or (columns and cell.is_quantised)):  # its measured size says where it competes
        return cell
    if cell.dim and can_shrink(cell):
        dims = range(1, min(limit, _MOST_FEATURES_PER_BYTE * budget) + 1)
        if fitting := bisect_right(dims, budget, key=size_of):
            return at_dim(cell, fitting)
        raise LeftOutError(f"{names} takes more than {counted(budget, 'byte')} even at 1 dimension.")
    if (size := size_of(cell.dim or columns or 0)) > budget:
        raise LeftOutError(f"{names} takes {counted(size, 'byte')}, so it does not fit a smaller budget.")
    return cell


def _within_a_quarter(cell: Cell, original: float) -> Cell:
    """A grid that adapts lowers its larger budgets to a quarter of the bytes that a document has unreduced."""
    if (most := max(int(original / 4), 1)) >= (cell.wishes.budget or 0):
        return cell
    quantiser = cell.quantiser.with_settings(n_bytes=most) if cell.quantiser.spends_budget else cell.quantiser
    return with_budget_spent(replace(cell, quantiser=quantiser, wishes=replace(cell.wishes, budget=most)))


def with_budget_spent(cell: Cell) -> Cell:
    """A quantiser that has the parameter n_bytes gets the budget, unless its settings give that a value."""
    quantiser, budget = cell.quantiser, cell.wishes.budget
    if not quantiser.spends_budget:
        return cell
    if quantiser.is_given and budget:
        estimator = copy(quantiser.estimator)
        estimator.n_bytes = budget
        return replace(cell, quantiser=replace(quantiser.with_settings(n_bytes=budget), estimator=estimator))
    if not (type(quantiser.settings["n_bytes"]) is int and quantiser.settings["n_bytes"] > 0):
        raise InputError(f"quantiser={quantiser.name} needs a budget for each document, such as bytes=32.")
    return cell
