import numpy as np
import pytest
from sklearn.model_selection import StratifiedGroupKFold

from replication.experiment.group_folds import group_folds


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("n_classes", [2, 3, 8, 19, 150])
@pytest.mark.parametrize(("n_groups", "count", "seed"), [(20, 2, 0), (100, 5, None), (100_000, 5, 1), (300, 10, 2)])
def test_the_folds_are_scikit_learns(n_classes, n_groups, count, seed):
    rng = np.random.default_rng(n_classes)
    y = rng.choice(n_classes, 300, p=rng.dirichlet(np.ones(n_classes)))
    groups = rng.integers(n_groups, size=len(y))
    expected = StratifiedGroupKFold(count, shuffle=seed is not None, random_state=seed).split(y, y, groups)
    np.testing.assert_equal(group_folds(y, groups, count, seed), list(expected))


def test_fewer_groups_than_folds_are_refused():
    with pytest.raises(ValueError, match="2 groups cannot fill 3 folds"):
        group_folds(np.arange(10) % 2, np.arange(10) // 5, 3, 0)
