# @package _global_
# The benchmark's protocol on five small corpora, without the slow reducers and the embeddings.
defaults: [benchmark, _self_]
output: studies/benchmark_quick
hydra:
  sweeper:
    params:
      dataset: bbc,trec,sms_spam,emotion,phrasebank
    grids:
      - reducer: svd,pca,fc15,fc2,fc_auto,fc_lsq,fuzzy_neighbours,skmeans,random_projection,laplacian,chi2,information_gain,rough_set,fisher,pls
      - _unless_: [reducer, classifier]
        reducer: none
        classifier: tuned_logistic,majority
