_target_: replication.ScaledSVD
_nested_: ${shared_rank}
n_components: ${dim}
random_state: 0 # the solution is exact, so all seeds share it
