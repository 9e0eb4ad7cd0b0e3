# The first dimensions of an embedding.
_target_: replication.reducers.truncation.Truncation
n_components: ${dim}
