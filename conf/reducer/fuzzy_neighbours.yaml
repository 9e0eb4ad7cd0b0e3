# Graded memberships in each document's nearest neighbours. An export holds up to max_anchors training documents.
_target_: replication.FuzzyNeighbourEmbedding
_nested_: ${shared_rank}
n_components: ${dim}
n_neighbors: 50
fuzzifier: 1.25
blend: 1.0
max_anchors: 8000
random_state: ${seed}
