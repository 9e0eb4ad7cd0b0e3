_target_: umap.UMAP
_supervised_: false # so it gets no labels, which it would use
n_components: ${dim}
n_neighbors: 15
metric: cosine
random_state: ${seed}
n_jobs: 1
compatibility_layout: true # the published algorithm, whatever later becomes the library's default
