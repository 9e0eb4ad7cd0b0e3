# @package _global_
# PCA of terms scaled to unit variance.
only: {reducer: [pca]}
reducer: {scale: true}
