# @package _global_
# Deerwester et al., JASIS 1990: latent semantic indexing (LSI) against matching terms, on raw counts.
defaults:
  - override /task: search
output: studies/published
references: false
tokens: {min_documents: 2}
task: {depth: 2000} # every document
published:
  source: Deerwester et al. 1990
  metric: interpolated_precision
  tolerance: 0.03
  remark: >-
    they drop SMART's stop words, and we drop scikit-learn's. We assume that their nine levels of recall are 0.1 to 0.9.
hydra:
  sweeper:
    grids:
      - {dataset: med, reducer: none, published.method: terms, published.score: 0.45}
      - {dataset: med, dim: 100, published.method: LSI at 100, published.score: 0.51}
      - {dataset: med, dim: 10, published.method: LSI at 10, published.score: 0.25}
      - {dataset: cisi, dataset.first_queries: 35, reducer: none, published.method: terms, published.score: 0.11}
      - {dataset: cisi, dataset.first_queries: 35, dim: 100, published.method: LSI at 100, published.score: 0.11}
