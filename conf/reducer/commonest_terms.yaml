# A baseline for term selection: the dim terms that occur in the most documents.
_target_: replication.reducers.selection.CommonestTerms
n_components: ${dim}
