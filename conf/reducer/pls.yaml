# Partial least squares, with a column for each class as the target.
_target_: replication.PartialLeastSquares
_nested_: ${shared_rank}
n_components: ${dim}
