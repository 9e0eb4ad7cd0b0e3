# @package _global_
# SVD and PCA get unit-length documents, as FC does anyway.
only: {reducer: [svd, pca]}
weighting: {unit_rows: true}
