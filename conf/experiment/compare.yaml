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
      dim: 5,10,25,50,100
      seed: 0,1
    grids:
      - reducer: none,svd,pca,fc15,fc_auto,fc_lsq,fuzzy_neighbours,chi2,information_gain,pls
      - _unless_: [reducer, tokens] # again with the stop words, where the default drops them
        tokens: words
        reducer: none,svd,fuzzy_neighbours,chi2,information_gain,pls
