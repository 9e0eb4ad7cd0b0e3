# @package _global_
# Everything is fitted on the training folds alone.
defaults:
  - override /protocol: strict
