"""By which distance a user's vectors are compared. The cosine is assumed only where all distances agree."""

from dataclasses import replace

from sklearn.utils.extmath import row_norms

from replication.errors import InputError
from replication.experiment.cell import Cell
from replication.experiment.inputs import Inputs
from replication.experiment.representation import Matrix, representation_key
from replication.features.distances import DISTANCES

_PRACTICALLY_EQUAL = 1.01  # the longest over the shortest. Unit vectors that were rounded to 16 bits stay within it


def with_distance(cell: Cell, inputs: Inputs) -> Cell:
    """For a task whose distance nobody has chosen. Terms that we count or weigh ourselves get the cosine."""
    if not cell.task.is_default:
        return cell
    cell = replace(cell, task=replace(cell.task, is_default=False))
    are_given = inputs.is_encoded(cell) or not inputs.has_texts(cell)
    if cell.dataset.benchmark or cell.weighting.name != "count" or not are_given:
        return cell
    shortest, longest = inputs.once(("lengths", representation_key(cell)), _lengths, inputs.representation(cell))
    if longest <= _PRACTICALLY_EQUAL * shortest:
        return cell
    stated = getattr(inputs.method(cell.tokens).example, "distance", None) if inputs.is_encoded(cell) else None
    if stated in DISTANCES:
        inputs.note(f"The model of tokens={cell.tokens.name} asks for task.distance={stated}.")
        return replace(cell, task=cell.task.with_settings(distance=stated))
    key = "distance='{}'" if cell.dataset.is_given else "task.distance={}"
    *others, last = map(key.format, DISTANCES)
    raise InputError(
        f"The vectors' lengths run from {shortest:.4g} to {longest:.4g}, so their nearest neighbours depend on the "
        f"distance. Say which your search uses: {', '.join(others)} or {last}."
    )


def _lengths(data: Matrix) -> tuple[float, float]:
    """A row of zeros has no direction, and does not count."""
    lengths = row_norms(data.values[: len(data.labels.documents)])
    return float(lengths[lengths > 0].min()), float(lengths.max())
