# A sparse random projection. The benchmark chose it for terms.
_target_: sklearn.random_projection.SparseRandomProjection
n_components: ${dim}
dense_output: true
random_state: ${seed}
