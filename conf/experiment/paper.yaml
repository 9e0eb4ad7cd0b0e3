# @package _global_
# Karami's grid: 240 cells.
defaults:
  - override /tokens: letters
output: studies/paper
hydra:
  sweeper:
    params:
      dataset: reuters,ohsumed
      reducer: svd,pca,fc15,fc2
      dim: range(10,101,10)
      classifier: random_forest,adaboost,functional_tree
