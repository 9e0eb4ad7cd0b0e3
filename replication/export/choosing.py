"""Which of a study's settings is exported: the best of a finished study that is safe to use and to share."""

from collections.abc import Callable, Collection
from typing import TypeVar

from replication.analysis.tables.results import Tables
from replication.errors import InputError, UnaskedMethodError
from replication.experiment.cell import Cell
from replication.wording import counted

Result = TypeVar("Result")


def first_acceptable(tables: Tables, attempt: Callable[[Tables], Result], tell: Callable[[str], None]) -> Result:
    """`attempt` fits the best setting of the tables. It is called again without each method that it refuses."""
    while True:
        try:
            return attempt(tables)
        except UnaskedMethodError as error:
            others = [key for key, cell in tables.cells.items() if getattr(cell, error.group).name != error.method]
            if not set(others) - set(tables.about.outdated):
                raise
            tell(f"Passed over: {error}")
            tables = tables.where({"cell": others})


def check_single_documents(tables: Tables, cell_id: str, named: Collection[str]) -> None:
    """A model gets documents in any batches, so the study's score holds only if the batch makes no difference."""
    diagnostics = tables.diagnostics.set_index("cell").reindex([cell_id], columns=["depends_on_batch"])
    if diagnostics["depends_on_batch"].item() > 0 and "reducer" not in named:
        flaw = "gives features that depend on the other documents in the batch"
        raise UnaskedMethodError("reducer", tables.cells[cell_id].reducer.name, flaw)


def check_complete(tables: Tables, where: dict[str, list[str]], study: str) -> None:
    """The best of an unfinished study may be a cell that has no result. The keys may rule those out."""
    missing = len(tables.about.missing)
    if missing and tables.records:
        missing = sum(_may_match(one.cell, where) for one in tables.records.contents().missing)
    if not missing:
        return
    study = study if tables.records else "STUDY"  # a report has no records to drop
    raise InputError(
        f"The study has no result for {counted(missing, 'cell')} ({tables.about.missing[0]['cause']}), so its best "
        f"setting is not known. Run its sweep again. To choose among the others: fuzzylash sync {study} --drop-missing"
    )


def _may_match(cell: Cell, where: dict[str, list[str]]) -> bool:
    known = cell.parameters() | cell.names | {"task": cell.task.name, "quantiser": cell.quantiser.name}
    return all(str(known[key]) in values for key, values in where.items() if key in known and "." not in key)
