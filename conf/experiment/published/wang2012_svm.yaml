# @package _global_
# Wang and Manning, ACL 2012, Tables 2 and 3: a linear SVM on whether a word is present.
defaults:
  - override /protocol: strict
  - override /reducer: null
  - override /classifier: null
output: studies/published
folds: 10
reducer:
  _target_: sklearn.feature_extraction.text.CountVectorizer
  _input_: text
  token_pattern: '\S+'
  binary: true
classifier: {_target_: sklearn.svm.LinearSVC, C: 0.1}
published: {source: Wang and Manning 2012, method: linear SVM, tolerance: 0.012} # their folds are not ours
hydra:
  sweeper:
    grids:
      - {dataset: mr, published.score: 0.762}
      - {dataset: subj, published.score: 0.908}
      - {dataset: imdb, protocol: train_test, published.score: 0.8695, published.tolerance: 0.005}
