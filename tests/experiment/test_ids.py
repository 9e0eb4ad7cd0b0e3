"""Cell IDs tie stored results to the cells that a sweep asks for, so they must not change by accident."""

from types import SimpleNamespace

import pytest

from replication.analysis.tables.results import Tables
from replication.corpora.corpus import Labels
from replication.experiment.embeddings import BENCHMARK_COMMIT
from replication.experiment.plan import Planner
from tests.helpers import FIXTURES, ROOT, composed


class PlannerWithoutCorpora(Planner):
    """Takes what it must know of each corpus from a report's tables."""

    def __init__(self, tables):
        super().__init__(ROOT / "unused")
        sizes = tables.diagnostics.set_index("cell")["documents"]
        self.known = {cell.dataset.name: (cell.corpus, int(sizes[key])) for key, cell in tables.cells.items()}

    def corpus(self, cell):
        digest, labels = self.known[cell.dataset.name][0], Labels(None, ["no", "yes"])
        return SimpleNamespace(digest=digest, documents=[], labels=labels, groups=None, classes=labels.classes)

    def representation(self, cell):
        return None

    def values_are(self, cell, test):
        return True

    def training_size(self, cell):
        return 384, self.known[cell.dataset.name][1]


@pytest.mark.parametrize(
    ("report", "sweeps", "count"),
    [
        pytest.param("benchmark", [("experiment=benchmark",)], 2400, marks=pytest.mark.slow),  # it imports UMAP
        ("paper", [("experiment=paper", "seed=0,1,2"), ("experiment=unreduced", "seed=0,1,2")], 750),
    ],
)
def test_the_committed_results_have_the_ids_that_their_sweeps_ask_for(report, sweeps, count, monkeypatch):
    monkeypatch.setattr("replication.features.sentences.find_spec", lambda name: True)  # nothing is encoded
    monkeypatch.setattr("replication.features.sentences.hub_commit", lambda model, revision: (model, BENCHMARK_COMMIT))
    tables = Tables.read(ROOT / "reports" / report)
    cells = PlannerWithoutCorpora(tables).plan([cell for sweep in sweeps for cell in composed(sweep).cells])
    assert len(cells) == count
    assert {cell.id for cell in cells} == set(tables.results["cell"])
    # Only the cells that a correction may change have other IDs than in the release before it.
    released = set((FIXTURES / "released_ids" / f"{report}.txt").read_text().split())
    assert {cell.reducer.name for cell in cells if cell.id not in released} <= {"nmf", "umap"}


@pytest.mark.parametrize(
    ("overrides", "corrected"),
    [
        (["reducer=nmf"], True),
        (["reducer=nmf", "protocol=paper"], False),
        (["reducer=fuzzy_neighbours", "protocol=paper"], True),
        (["reducer=chi2", "~reducer._supervised_"], True),
        (["reducer=random_projection", "reducer._target_=sklearn.decomposition.TruncatedSVD"], False),
        *(([f"reducer={name}"], False) for name in ("svd", "chi2", "pls", "lda", "fisher", "none")),
    ],
    ids=str,
)
def test_a_correction_changes_the_ids_of_the_cells_that_it_may_change(overrides, corrected, plan):
    cell = plan(*overrides)[0]
    as_released = {key: value for key, value in cell.to_json().items() if key != "corrections"}
    assert (cell.from_json(as_released).id != cell.id) == corrected
    assert cell.from_json(cell.to_json()).id == cell.id
