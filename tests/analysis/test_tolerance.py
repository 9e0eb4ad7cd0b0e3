"""Telling another processor's rounding from a wrong result."""

import pandas as pd
import pytest

from replication.analysis.tolerance import Fold, differing

# Two standard errors of an accuracy of 0.8 on 400 documents are 0.04.
FOUND = Fold({"n_test": 400, "accuracy": 0.8, "mcc": 0.6, "log_loss": 0.5, "tp": 160}, {"accuracy": 1 / 400})


@pytest.mark.parametrize(
    ("stored", "here", "elsewhere"),
    [
        ({}, None, None),
        ({"log_loss": 0.51}, "log_loss", None),
        ({"accuracy": 0.835, "mcc": 0.67, "tp": 165}, "accuracy", None),
        ({"accuracy": 0.845, "mcc": 0.69, "tp": 167}, "accuracy", "accuracy"),
        ({"accuracy": 0.801}, "accuracy", "accuracy"),  # the MCC says that no prediction changed
        ({"n_test": 399, "mcc": 0.61}, "n_test", "n_test"),
    ],
    ids=str,
)
def test_only_another_processor_may_move_a_score_and_only_so_far(stored, here, elsewhere):
    row = pd.Series(FOUND.values | stored)
    assert (differing(row, FOUND, False), differing(row, FOUND, True)) == (here, elsewhere)
