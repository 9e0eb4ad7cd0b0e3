# @package _global_
# The benchmark. docs/benchmark.md gives its protocol. With reducer=mine or quantiser=mine, only that method runs.
defaults:
  - override /protocol: holdout
  - override /tokens: words
  - override /weighting: tfidf_sublinear
dataset:
  # Raise the version with any change to the corpora, the splits, the tokens, the weights, the tasks or the classifiers.
  _benchmark_: {version: 2, train: 6600, test: 3000} # a tenth of train is the validation split
where_present:
  task: {starts: 5}
shared_rank: 1 # fitting times are compared, so each dim is fitted alone
references: false # they have grids of their own
output: studies/benchmark
hydra:
  sweeper:
    adapt: true
    selects: [task, dataset]
    grids:
      # Terms. The first four grids are those that a reducer of your own enters.
      - &classify
        _unless_: [quantiser, bytes]
        task: classify
        dataset: r8,bbc,agnews,mr,subj,trec,sms_spam,banking77,emotion,stackoverflow,phrasebank,thucnews,newsgroups,ohsumed,imdb
        dim: 10,50,100
        classifier: tuned_logistic,random_forest
        reducer: svd,pca,scaled_svd,fc15,fc2,fc_auto,fc_lsq,fuzzy_neighbours,fuzzy_diffusion,skmeans,random_projection,commonest_terms
      - &few_and_cluster
        <<: *classify
        task: few_labels,cluster
        classifier: tuned_logistic # which these tasks ignore
      - &search
        _unless_: [quantiser, bytes]
        task: search
        dataset: scifact,nfcorpus,arguana,cranfield,med,cisi,cacm,npl
        tokens: letters
        dim: 50,100,200
        reducer: svd,pca,scaled_svd,fuzzy_neighbours,skmeans,random_projection
      - &compress
        _unless_: [quantiser, dim]
        task: search,neighbours
        dataset: scifact,nfcorpus,arguana,cranfield,med,cisi,cacm,npl
        tokens: letters
        bytes: 16,32,64,128
        reducer: svd,scaled_svd,random_projection
        quantiser: int8
      - {<<: *compress, _unless_: [reducer, quantiser, dim], reducer: svd, quantiser: 'int4,allocated'}
      # The unreduced terms. A random forest would need them as a dense matrix.
      - {<<: *classify, _unless_: [reducer, quantiser, classifier], reducer: none, classifier: 'tuned_logistic,majority'}
      - {<<: *few_and_cluster, _unless_: &ours [reducer, quantiser], reducer: none}
      - {<<: *search, _unless_: *ours, reducer: 'none,bm25'}

      # Embeddings. MiniLM reads only English, so THUCNews is left out.
      - &embeddings
        <<: *classify
        _unless_: &only_ours [reducer, quantiser, tokens]
        tokens: minilm
        weighting: count
        dataset: r8,bbc,agnews,mr,subj,trec,sms_spam,banking77,emotion,stackoverflow,phrasebank,newsgroups,ohsumed,imdb
        reducer: none,pca
      - {<<: *embeddings, task: 'few_labels,cluster', classifier: tuned_logistic, reducer: 'none,pca,random_projection,truncate,skmeans,fuzzy_neighbours,fuzzy_diffusion'}
      - &search_embeddings
        <<: *search
        _unless_: *only_ours
        tokens: minilm
        weighting: count
        reducer: none,pca,svd,random_projection,truncate,skmeans,fuzzy_neighbours
      # The grid that a quantiser of your own enters.
      - &quantise
        <<: *compress
        _unless_: [reducer, quantiser, tokens, dim]
        tokens: minilm
        weighting: count
        reducer: none
        quantiser: pq,opq,allocated
      - {<<: *quantise, _if_: [quantiser], _unless_: []} # also after a reducer, or on other vectors
      - {<<: *quantise, _unless_: *only_ours, reducer: svd, quantiser: 'float16,int8,int4,pq'}
      - {<<: *quantise, _unless_: *only_ours, reducer: 'pca,truncate', quantiser: int4}
      - {<<: *quantise, _unless_: *only_ours, bytes: 64, quantiser: 'sign,rabitq'}
