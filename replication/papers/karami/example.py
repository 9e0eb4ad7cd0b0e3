"""A worked example of the paper's method."""

import numpy as np
import pandas as pd

from replication.reducers.fuzzy import FuzzySphericalKMeans
from replication.report.document import Section, Table

_EXAMPLE = np.array(
    [
        [3, 1, 2, 0, 1, 0, 0, 0, 0, 0],
        [2, 2, 1, 1, 0, 0, 0, 1, 0, 0],
        [1, 0, 1, 0, 2, 1, 1, 0, 1, 0],
        [0, 0, 0, 1, 0, 2, 3, 1, 0, 1],
        [0, 1, 0, 0, 0, 1, 2, 2, 1, 2],
    ]
)


def section() -> Section:
    memberships = FuzzySphericalKMeans(2, 1.5, init=_EXAMPLE[[1, 3]]).fit_transform(_EXAMPLE)
    table = pd.DataFrame(_EXAMPLE, columns=[f"w{j}" for j in range(1, 11)]).assign(
        c1=memberships[:, 0], c2=memberships[:, 1]
    )
    table.insert(0, "document", [f"d{i}" for i in range(1, 6)])
    caption = (
        "Our own example, in the style of the paper's Figure 2, whose numbers were not available to us. FC-1.5 "
        "reduces the counts of ten words (w1 to w10) to memberships in two clusters (c1 and c2). The clusters start "
        "at the documents d2 and d4."
    )
    return Section("A worked example", [Table("worked_example", caption, table)])
