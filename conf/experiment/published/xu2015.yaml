# @package _global_
# Xu et al., the benchmark page of STC2: a linear SVM on StackOverflow titles, with their case kept.
defaults:
  - override /dataset: stackoverflow
  - override /protocol: train_test
  - override /reducer: null
  - override /classifier: null
output: studies/published
reducer:
  _target_: sklearn.pipeline.make_pipeline
  _input_: text
  _args_:
    - {_target_: sklearn.feature_extraction.text.CountVectorizer, token_pattern: '\S+', lowercase: false}
    - {_target_: replication.TermWeighting, local: sublinear, term: idf, unit_rows: true}
classifier: {_target_: sklearn.svm.LinearSVC, C: 1.0, fit_intercept: false}
published: {source: Xu et al. 2015}
hydra:
  sweeper:
    grids:
      - {reducer._args_.1.term: none, published.method: SVM on tf, published.score: 0.8370}
      - {reducer._args_.1.term: idf, published.method: SVM on tf-idf, published.score: 0.8455}
