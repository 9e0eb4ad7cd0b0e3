# @package _global_
# Wang and Manning, ACL 2012, Tables 2 and 3: naive Bayes on whether a word is present.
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
classifier: {_target_: sklearn.naive_bayes.MultinomialNB, alpha: 1.0}
published: {source: Wang and Manning 2012, method: naive Bayes, tolerance: 0.012} # their folds are not ours
hydra:
  sweeper:
    grids:
      - {dataset: mr, published.score: 0.779}
      - {dataset: subj, published.score: 0.926}
      - {dataset: imdb, protocol: train_test, published.score: 0.8355, published.tolerance: 0.005}
