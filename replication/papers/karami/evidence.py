"""The paper's cells among a study's, found by their settings."""

from dataclasses import dataclass, field

import pandas as pd

from replication.analysis.inference.statistics import corrected_t, holm

# By shipped file, under the paper's own names.
REDUCERS = {"svd": "SVD", "pca": "PCA", "fc15": "FC-1.5", "fc2": "FC-2"}
CLASSIFIERS = {"random_forest": "random forest", "adaboost": "AdaBoost", "functional_tree": "functional tree"}
SVD, PCA, FC15, FC2 = METHODS = tuple(REDUCERS.values())
FUZZY, LINEAR = (FC15, FC2), (SVD, PCA)


def with_paper_reducers(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of the paper's reducers and of the unreduced matrix, with the paper's names as `method`."""
    methods = frame["shipped_reducer"].map(REDUCERS | {"none": "unreduced"})
    return frame.assign(method=methods)[methods.notna()]


def paper_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of the paper's reducers under its classifiers."""
    frame = with_paper_reducers(frame[frame["shipped_reducer"].isin(REDUCERS)])
    models = frame["shipped_classifier"].map(CLASSIFIERS)
    return frame.assign(model=models)[models.notna()]


@dataclass
class Evidence:
    """One context's results."""

    accuracy: pd.DataFrame  # rows: seed and fold; columns: method, dim and model, with no gaps
    majority_rate: float
    cells: pd.DataFrame = field(default_factory=pd.DataFrame)  # of its reducers under any classifier, with diagnostics
    costs: pd.DataFrame = field(default_factory=pd.DataFrame)  # method, documents, dim, seconds

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Evidence | None":
        """From the seeds and dims at which all twelve of the paper's cells exist; None if there are none."""
        rows = paper_rows(rows)
        sizes = rows.groupby(["seed", "dim"])["cell"].nunique()
        whole = (sizes == len(METHODS) * len(CLASSIFIERS)).unstack(fill_value=False)
        if not whole.to_numpy().any():
            return None
        dims = whole.columns[whole.loc[whole.sum(axis=1).idxmax()]]
        rows = rows[rows["dim"].isin(dims) & rows["seed"].isin(whole.index[whole[dims].all(axis=1)])]
        table = rows.pivot(index=["seed", "fold"], columns=["method", "dim", "model"], values="accuracy").dropna()
        return cls(table.sort_index(axis=1), rows["majority_rate"].mean()) if len(table) else None

    @property
    def score(self) -> pd.DataFrame:
        """The paper's A: accuracy averaged over classifiers and folds, a row per dim and a column per method."""
        return self.accuracy.mean().groupby(["dim", "method"]).mean().unstack()

    def by_fold(self, method: str) -> pd.Series:
        return self.accuracy[method].mean(axis=1)

    def compare(self, pairs: list[tuple[str, str]]) -> pd.DataFrame:
        """Paired differences over all dims, with pointwise intervals, and Holm's correction over these pairs."""
        estimates = [vars(corrected_t(self.by_fold(a) - self.by_fold(b))) for a, b in pairs]
        table = pd.DataFrame(estimates, [f"{a} − {b}" for a, b in pairs])
        return table.assign(holm=holm(table["p"].tolist()))
