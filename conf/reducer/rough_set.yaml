# QuickReduct on term presence. It may stop with fewer than dim terms.
_target_: replication.RoughSetSelector
n_components: ${dim}
shortlist: 1000 # the candidates, by information gain
