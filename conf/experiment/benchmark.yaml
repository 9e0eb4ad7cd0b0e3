# @package _global_
# The benchmark. docs/benchmark.md gives its protocol. With reducer=mine, only the first grid runs.
defaults:
  - override /protocol: holdout
  - override /tokens: words
  - override /weighting: tfidf_sublinear
dataset:
  # Raise the version with any change to the corpora, the splits, the tokens, the weights or the classifiers.
  _benchmark_: {version: 1, train: 6600, test: 3000} # a tenth of train is the validation split
shared_rank: 1 # fitting times are compared, so each dim is fitted alone
output: studies/benchmark
hydra:
  sweeper:
    params:
      dataset: r8,bbc,agnews,mr,subj,trec,sms_spam,banking77,emotion,stackoverflow,phrasebank,thucnews,newsgroups,ohsumed,imdb
      dim: 10,50,100
      classifier: tuned_logistic,random_forest
    grids:
      - reducer: svd,pca,fc15,fc2,fc_auto,fc_lsq,fuzzy_neighbours,skmeans,cmeans,nmf,umap,random_projection,laplacian,chi2,information_gain,rough_set,fisher,pls
      - _unless_: [reducer]
        reducer: lda
        weighting: count
      - _unless_: [reducer, classifier] # the unreduced matrix and the majority class; the forest needs dense input
        reducer: none
        classifier: tuned_logistic,majority
      - _unless_: [reducer, tokens]
        tokens: minilm
        weighting: count
        reducer: none,pca,random_projection,fc15,fc2,fc_auto,fc_lsq,fuzzy_neighbours
