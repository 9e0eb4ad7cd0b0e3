# @package _global_
# The benchmark's protocol on five small corpora and five small collections, without the slow reducers and the embeddings.
defaults: [benchmark, _self_]
output: studies/benchmark_quick
hydra:
  sweeper:
    grids:
      - &classify
        _unless_: [quantiser, bytes]
        task: classify
        dataset: bbc,trec,sms_spam,emotion,phrasebank
        dim: 10,50,100
        classifier: tuned_logistic,random_forest
        reducer: >-
          svd,pca,scaled_svd,fc15,fc2,fc_auto,fc_lsq,fuzzy_neighbours,skmeans_tuned,random_projection_tuned,
          laplacian_tuned,chi2,information_gain,rough_set_tuned,pls_cross_fitted,class_scores
      - &without_labels
        <<: *classify
        task: few_labels,cluster
        classifier: tuned_logistic # which these tasks ignore
        reducer: svd,scaled_svd,fuzzy_neighbours,fuzzy_diffusion
      - &search
        _unless_: [quantiser, bytes]
        task: search
        dataset: &collections nfcorpus,cranfield,med,cisi,cacm
        tokens: letters
        dim: 50,100,200
        reducer: svd,scaled_svd
      - &compress
        _unless_: [quantiser, dim]
        task: search,neighbours
        dataset: *collections
        tokens: letters
        bytes: 16,32,64,128
        reducer: svd
        quantiser: int8
      - {<<: *classify, _unless_: [reducer, quantiser, classifier], dim: 10, reducer: none, classifier: 'tuned_logistic,majority'}
      - {<<: *without_labels, _unless_: &ours [reducer, quantiser], dim: 10, reducer: none}
      - {<<: *search, _unless_: *ours, dim: 50, reducer: 'none,bm25'}
      # The grid that a quantiser of your own enters. It needs the embeddings.
      - {<<: *compress, _if_: [quantiser], _unless_: [], tokens: minilm, weighting: count, reducer: none}
