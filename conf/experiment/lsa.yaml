# @package _global_
# tf-idf, LSA and logistic regression on IMDB, as in the lecture notes, with the fuzzy reducers beside it.
defaults:
  - override /dataset: imdb
  - override /tokens: sklearn
  - override /weighting: tfidf
  - override /classifier: logistic
  - override /protocol: holdout
output: studies/lsa
hydra:
  sweeper:
    params:
      reducer: svd,fc15,fc2,fc_auto,fc_lsq
      dim: 10,20,30,40,50,60,70,80,90,100,300
