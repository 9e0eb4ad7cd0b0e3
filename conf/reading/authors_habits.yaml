# @package _global_
# The tokens and the two starts of the author's public script for a related method (amir-karami/FLSA-Topic-Model).
defaults:
  - override /tokens: tm
where_present: {reducer: {n_init: 2}}
