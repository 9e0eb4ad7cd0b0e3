# Latent Dirichlet allocation: a document's shares of dim topics. It models counts, so use weighting=count.
_target_: sklearn.decomposition.LatentDirichletAllocation
n_components: ${dim}
max_iter: 10
random_state: ${seed}
