"""The candidates for the defaults, and the methods that the chosen one is compared with."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from replication import FuzzyDiffusionEmbedding


class OneWayLinks(FuzzyDiffusionEmbedding):
    def _memberships_of_anchors(self, indices: np.ndarray, cosines: np.ndarray) -> np.ndarray:
        return np.zeros(cosines.shape)


@dataclass
class Method:
    reducer: str  # a shipped one
    changes: dict[str, Any] = field(default_factory=dict)
    seeds: tuple[int, ...] = (0,)
    on_sphere: bool = False  # whether its features are then centred and scaled to unit length, as ours are


def _candidate(n_neighbors: int, n_steps: int, fuzzifier: float = 2.0, n_axes: int = 30) -> tuple[str, Method]:
    settings = {"n_neighbors": n_neighbors, "fuzzifier": fuzzifier, "n_steps": n_steps, "n_axes": n_axes}
    name = f"{n_neighbors} neighbours, {n_steps} steps, fuzzifier {fuzzifier:g}, {n_axes} axes"
    return name, Method("fuzzy_diffusion", settings)


# The defaults are the candidate with the highest V-measure on the validation halves, in the mean over all else.
CANDIDATES = dict(
    [
        *(_candidate(n_neighbors, n_steps) for n_neighbors in (15, 30) for n_steps in (4, 8, 16)),
        _candidate(50, 4),
        _candidate(30, 8, fuzzifier=1.5),
        _candidate(30, 8, n_axes=100),
        ("fuzzy neighbours", Method("fuzzy_neighbours")),
        ("fuzzy neighbours, blend 100", Method("fuzzy_neighbours", {"blend": 100.0})),
    ]
)
OURS, UMAP, EQUAL, SPHERE, SHORT = "fuzzy diffusion", "UMAP", "equal memberships", "UMAP on a sphere", "UMAP, 50 epochs"
COMPARED = {
    OURS: Method("fuzzy_diffusion"),
    UMAP: Method("umap_clustering", seeds=(0, 1, 2)),
    SPHERE: Method("umap_clustering", seeds=(0, 1, 2), on_sphere=True),
    SHORT: Method("umap_clustering", {"n_epochs": 50}),
    EQUAL: Method("fuzzy_diffusion", {"fuzzifier": np.inf}),
    "one-way links": Method("fuzzy_diffusion", {"_target_": f"{__name__}.OneWayLinks"}),
    "no diffusion steps": Method("fuzzy_diffusion", {"n_steps": 0}),
    "fuzzy neighbours": Method("fuzzy_neighbours"),
    "scaled SVD": Method("scaled_svd"),
    "scaled SVD, centred": Method("scaled_svd", on_sphere=True),
}
