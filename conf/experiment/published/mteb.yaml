# @package _global_
# MTEB 1.12.75 on Banking77: ten runs, each trained on the embeddings of 8 texts per class. It needs the extra.
defaults:
  - override /dataset: banking77
  - override /protocol: train_test
  - override /tokens: minilm
  - override /reducer: none
  - override /classifier: null
output: studies/published
protocol: {per_class: 8}
classifier: {_target_: sklearn.linear_model.LogisticRegression, max_iter: 100}
# Its own ten runs span 78.9% to 81.3%.
published: {source: MTEB 1.12.75, method: MiniLM and logistic regression, score: 0.8004, tolerance: 0.011}
hydra:
  sweeper:
    params:
      seed: range(0,10)
