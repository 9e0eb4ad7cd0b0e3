# @package _global_
# Evidence on "FC loses no information", added to the paper's study. Weka's trees need dense input, so the
# unreduced matrix is compared under a classifier that takes both.
defaults: [paper, _self_]
hydra:
  sweeper:
    params:
      reducer: none,svd,pca,fc15,fc2
      dim: 100
      classifier: logistic
