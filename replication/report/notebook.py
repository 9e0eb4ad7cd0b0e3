"""A study's numbers as DataFrames."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from replication.report.build import sections
from replication.report.document import Figure, Table
from replication.report.tables import Tables
from replication.report.tabulate import open_tables
from replication.report.view import View


def load_results(study: str | PathLike[str], **where: Any) -> pd.DataFrame:
    """The rows of results.csv, for a study's or a report's folder. Keywords choose cells: dim=[10, 50]."""
    return _open(study, where).results.reset_index(drop=True)


def load_tables(study: str | PathLike[str], metric: str | None = None, **where: Any) -> dict[str, pd.DataFrame]:
    """The numbers of every table and figure of the report, by the name of its file."""
    blocks = [block for section in sections(View.of(_open(study, where), metric)) for block in section.blocks]
    return {block.name: block.data.reset_index(drop=True) for block in blocks if isinstance(block, Table | Figure)}


def _open(study: str | PathLike[str], where: dict[str, Any]) -> Tables:
    tables = open_tables(Path(study))
    wanted = {key: list(value) if isinstance(value, list | tuple | range) else [value] for key, value in where.items()}
    return tables.where(wanted) if wanted else tables
