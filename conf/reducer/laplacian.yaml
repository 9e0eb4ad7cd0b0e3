_target_: replication.LaplacianScoreSelector
n_components: ${dim}
n_neighbors: 5
