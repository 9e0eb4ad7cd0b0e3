# For clustering: coordinates that spread between neighbours. An export holds up to max_anchors training documents.
_target_: replication.FuzzyDiffusionEmbedding
n_components: ${dim}
n_neighbors: 30
fuzzifier: 2.0
n_steps: 4
n_axes: 30
max_anchors: 8000
random_state: ${seed}
