"""How a cell's dim reaches its reducer."""

import inspect
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from hydra.utils import get_object

from replication.experiment.cell import Cell
from replication.experiment.methods.objects import given_at_dim


def with_settled_dim(cell: Cell) -> Cell:
    """A reducer whose file doesn't mention ${dim} gets it as n_components, if it has that and leaves it open."""
    reducer = cell.reducer
    if reducer.is_given:
        return at_dim(cell, cell.dim)
    if reducer.dim_at is not None:
        return cell
    if "n_components" not in reducer.settings:
        with suppress(ImportError):  # building it gives the better message
            if "n_components" in inspect.signature(get_object(reducer.target)).parameters:
                reducer = reducer.with_settings(n_components=cell.dim)
    if not isinstance(reducer.settings.get("n_components"), int):
        return replace(cell, dim=0)
    return replace(cell, reducer=replace(reducer, dim_at=[("n_components",)]), dim=reducer.settings["n_components"])


def can_shrink(cell: Cell) -> bool:
    return cell.reducer.is_given or bool(cell.reducer.dim_at)


def at_dim(cell: Cell, dim: int) -> Cell:
    if cell.reducer.is_given:
        reducer, dim = given_at_dim(cell.reducer, dim)
        return replace(cell, reducer=reducer, dim=dim)
    settings = deepcopy(cell.reducer.settings)
    for *parents, last in cell.reducer.dim_at or []:
        node = settings
        for key in parents:
            node = node[key]  # type: ignore[index]
        node[last] = dim  # type: ignore[index]
    return replace(cell, reducer=replace(cell.reducer, settings=settings), dim=dim)
