# With the settings of "Using UMAP for Clustering" in umap-learn's manual.
defaults: [umap, _self_]
n_neighbors: 30
min_dist: 0.0
