# @package _global_
# The paper's future and related work: term weights, fuzzifiers and other reducers.
defaults:
  - override /protocol: strict
shared_rank: 1 # fitting times are compared, so each dim is fitted alone
output: studies/beyond
hydra:
  sweeper:
    params:
      dataset: reuters,ohsumed
      classifier: xgboost,logistic
      dim: 50
    grids:
      - weighting: count,binary,tfidf,tfidf_sublinear,log_entropy,gfidf,normal
        reducer: svd,fc15,fc_auto
      - _unless_: [reducer]
        weighting: count,tfidf
        reducer: fc
        reducer.fuzzifier: 1.01,1.02,1.05,1.1,1.2,1.35,1.5,2.0
      - weighting: tfidf
        reducer: none,svd,pca,fc15,fc2,fc_auto,fc_lsq,skmeans,cmeans,nmf,random_projection,laplacian,chi2,information_gain,fisher
        dim: 10,50,100
