# @package _global_
# SVD and PCA give U, not UΣ.
only: {reducer: [svd, pca]}
reducer: {scores: u}
