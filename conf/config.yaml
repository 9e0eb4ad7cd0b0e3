defaults:
  - launcher
  - task: classify
  - protocol: paper
  - tokens: auto
  - weighting: count
  - reducer: svd
  - quantiser: none
  - classifier: random_forest
  - dataset: sample
  - _self_
  - experiment: null
  - reading: default
  - override hydra/sweeper: study
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

dim: 10 # the number of features to reduce to
bytes: null # a budget for each document. It chooses the dim, or a quantiser such as pq spends it
references: true # add the unreduced vectors, and BM25 in a search, unless the sweep is plain classification
folds: 5 # of cross-validation
seed: 0 # of the folds and of all random methods; it never changes the corpus
decimals: null # round the reduced features to so many decimals
shared_rank: 100 # SVD and PCA are fitted at the next multiple of this and sliced; 1 fits each dim alone
output: studies/default
tracking_uri: ${oc.env:MLFLOW_TRACKING_URI,null} # null: a SQLite store in the study's folder
tracking_experiment: ${oc.env:MLFLOW_EXPERIMENT_NAME,null} # null: fuzzylash
published: # a paper's score for this cell; the report shows it beside ours
  source: ""
  method: ""
  metric: accuracy
  score: null
  tolerance: 0.005 # the largest difference that counts as replicated
  remark: ""

hydra:
  mode: MULTIRUN # one cell is a sweep of one
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${fuzzylash.folder:${output}}/launch/${now:%Y%m%d-%H%M%S-%f}
    subdir: .
  help:
    template: |
      usage: fuzzylash run [-m] [--config-dir DIR] [--cfg job] key=value ...

      Runs one combination of settings (a cell), or all combinations if values are lists:
      reducer=svd,fc15 'dim=range(10,101,10)'

      $APP_CONFIG_GROUPS
      $CONFIG
      Hydra's own flags: --hydra-help
