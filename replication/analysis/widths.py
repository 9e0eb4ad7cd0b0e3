"""How many features a reducer really returned, and so the dim at which it may compete."""

import pandas as pd

from replication.experiment.cell import Cell
from replication.experiment.shipped import shipped_settings


def real_width(fitted: float, dim: int, reducer: str, cell: Cell | None) -> float:
    """A nested reducer is fitted wider than its dim, and then sliced. Without the cell, its file's name must tell."""
    settings = cell.reducer.settings if cell else shipped_settings("reducer").get(reducer, {})
    if not (dim and settings.get("_nested_")):
        return fitted
    return min(fitted, (settings.get("n_components") or fitted) if cell else dim)


def with_widths(results: pd.DataFrame, fitted: pd.Series, cells: dict[str, Cell]) -> pd.DataFrame:
    """With the column `width`, if any differs from its dim. `fitted` has each cell's width before slicing."""
    known = results[["cell", "dim", "reducer"]].drop_duplicates("cell").join(fitted.rename("fitted"), on="cell")
    widths = {key: real_width(n, dim, name, cells.get(key)) for key, dim, name, n in known.dropna().to_numpy()}
    width = results["cell"].map(widths).astype("Int64")
    return results.assign(width=width) if ((width != results["dim"]) & (results["dim"] > 0)).any() else results


def competing_dims(table: pd.DataFrame, settings: list[str]) -> pd.Series:
    """Each row's dim, or its width if that is larger. A reduction's widest seed counts for all its seeds."""
    if "width" not in table:
        return table["dim"]
    reduction = [key for key in settings if key.partition(".")[0] not in ("seed", "classifier")]
    widest = table.groupby(reduction, dropna=False)["width"].transform("max").fillna(0).astype(int)
    return table["dim"].mask((table["dim"] > 0) & (widest > table["dim"]), widest)
