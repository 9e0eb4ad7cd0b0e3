"""Means over classifiers, taken only where they can be compared."""

from typing import Any

import pandas as pd

_POINT = ["method", "dim", "seed", "fold"]


def over_dims(frame: pd.DataFrame) -> pd.DataFrame:
    """The methods that ran at several dims, and those without a dim beside them; everything if none did."""
    swept = frame.groupby(["condition", "method"])["dim"].transform("nunique") > 1
    beside = (frame["dim"] == 0) & frame["condition"].isin(frame["condition"][swept])
    return frame[swept | beside] if swept.any() else frame


def averaged_models(rows: pd.DataFrame) -> list[Any]:
    """Not a constant classifier, nor a classifier that ran on at most half as many reductions as another."""
    if not rows["is_constant"].all():
        rows = rows[~rows["is_constant"]]
    reductions = rows.drop_duplicates(["model", "method", "dim"]).groupby("model", sort=False).size()
    return reductions.index[reductions > reductions.max() / 2].tolist()


def fully_averaged(rows: pd.DataFrame, metric: str = "f1") -> pd.DataFrame:
    """The rows of one condition that enter its means. A point that lacks one of the classifiers is left out."""
    models = averaged_models(rows)
    rows = rows[rows["model"].isin(models)]
    return rows[rows.groupby(_POINT)[metric].transform("count") == len(models)]


def mean_over_models(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Per method, dim, seed and fold of one condition."""
    return fully_averaged(rows, metric).groupby(_POINT, sort=False)[metric].mean().reset_index()
