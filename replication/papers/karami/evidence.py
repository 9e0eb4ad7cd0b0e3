"""The paper's cells among a study's, found by their settings."""

from dataclasses import dataclass, field

import pandas as pd

from replication.analysis.compare.view import View
from replication.analysis.inference.statistics import corrected_t, holm
from replication.analysis.tables.traits import Flat, has_settings

# The paper's own names, by the config file of each.
REDUCERS = {"svd": "SVD", "pca": "PCA", "fc15": "FC-1.5", "fc2": "FC-2"}
CLASSIFIERS = {"random_forest": "random forest", "adaboost": "AdaBoost", "functional_tree": "functional tree"}
SVD, PCA, FC15, FC2 = METHODS = tuple(REDUCERS.values())
FUZZY, LINEAR = (FC15, FC2), (SVD, PCA)
UNREDUCED = "unreduced"
# How differences in the two metrics are shown.
SCALES = {"accuracy": 100, "f1": 1}
LABELS = {"accuracy": "accuracy, in points", "f1": "F1"}

# The paper's settings are stated here, so that a stored study is still recognised after a config file has changed.
_LINEAR = {"_nested_": "${shared_rank}", "n_components": "${dim}", "scores": "us", "random_state": 0}
_FUZZY = {"_target_": "replication.FuzzySphericalKMeans", "n_components": "${dim}", "random_state": "${seed}"}
_FUZZY_FIT = {"max_iter": 100, "tol": 1e-5, "stop": "relative", "n_init": 1, "advise": False}
_FOREST = {"n_estimators": 100, "max_features": None, "random_state": "${seed}"}
_TREE = {"n_boosting_rounds": 15, "min_samples_leaf": 15, "confidence": 0.1}
SETTINGS: dict[str, Flat] = {
    "svd": {"_target_": "replication.ExactSVD", **_LINEAR},
    "pca": {"_target_": "replication.ExactPCA", **_LINEAR, "scale": False},
    "fc15": {**_FUZZY, **_FUZZY_FIT, "fuzzifier": 1.5},
    "fc2": {**_FUZZY, **_FUZZY_FIT, "fuzzifier": 2.0},
    "random_forest": {"_target_": "replication.ExactForestClassifier", **_FOREST},
    "adaboost": {"_target_": "replication.AdaBoostM1Classifier", "n_estimators": 10},
    "functional_tree": {"_target_": "replication.FunctionalTreeClassifier", **_TREE},
}


def recognised(view: View) -> View:
    """With the columns paper_reducer and paper_classifier: the paper's name for a cell's method, or ""."""
    cells, columns = view.settings, {}
    for group, key, known in (("reducer", "method", REDUCERS), ("classifier", "model", CLASSIFIERS)):
        runs = cells[["cell", group, "reading", "requested_dim", "seed"]].to_numpy()
        files = pd.Series([_file_of(view, group, list(known), *run) for run in runs], cells.index)
        # Of several methods with the same settings, one stands for the paper's: its namesake, or that with most cells.
        sizes = cells.groupby(["condition", key])["cell"].transform("size")
        ordered = cells.assign(file=files, namesake=files == cells[group], size=sizes)
        ordered = ordered.sort_values(["namesake", "size"], ascending=False, kind="stable")
        first = ordered.groupby(["condition", "file"])[key].transform("first").reindex(cells.index)
        columns[f"paper_{group}"] = files.map(known).where(cells[key] == first).fillna("")
    return view.joined(pd.DataFrame(columns).set_index(cells["cell"]))


def _file_of(
    view: View, group: str, files: list[str], cell_id: str, name: str, reading: str, dim: int, seed: int
) -> str:
    own, cell = view.parameters[cell_id][group], view.tables.cells.get(cell_id)
    if reading != "default":  # an interpretation changes settings on purpose, so only those set by hand count
        files = [name] if name in files else []
        if files and cell:
            by_hand = [key.partition(".")[2] for key in cell.overridden if key.startswith(f"{group}.")]
            own = SETTINGS[name] | {key: own[key] for key in (*by_hand, "_target_", "_given_") if key in own}
    return next((file for file in files if has_settings(own, SETTINGS[file], dim, seed)), "")


def with_paper_reducers(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of the paper's reducers and of the unreduced matrix, with the paper's names as `method`."""
    methods = frame["paper_reducer"].mask(frame["is_unreduced"], UNREDUCED)
    return frame.assign(method=methods)[methods != ""]


def paper_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of the paper's reducers under its classifiers, with the paper's names as `method` and `model`."""
    frame = frame[(frame["paper_reducer"] != "") & (frame["paper_classifier"] != "")]
    return frame.assign(method=frame["paper_reducer"], model=frame["paper_classifier"])


@dataclass
class Evidence:
    """One condition's results."""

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
