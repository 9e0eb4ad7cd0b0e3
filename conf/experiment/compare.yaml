# @package _global_
# Which reduction is best on this corpus? Dims shrink to fit a small one, and a matrix is weighted only if it holds counts.
defaults:
  - override /protocol: strict
  - override /weighting: tfidf_sublinear
  - override /classifier: logistic
output: studies/compare
hydra:
  sweeper:
    adapt: true
    params:
      reducer: none,svd,pca,fc15,fc_auto,fc_lsq
      dim: 5,10,25,50,100
      seed: 0,1
