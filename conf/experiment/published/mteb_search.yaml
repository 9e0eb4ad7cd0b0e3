# @package _global_
# MTEB 1.12.75's search scores for all-MiniLM-L6-v2. It needs the extra, and about half an hour of one core to encode.
defaults:
  - override /task: search
  - override /tokens: minilm
  - override /reducer: none
output: studies/published
theirs: {scifact: 0.64508, nfcorpus: 0.31594, arguana: 0.50167}
published:
  source: MTEB 1.12.75
  method: MiniLM
  metric: ndcg_at_10
  score: ${theirs.${dataset.corpus}}
  tolerance: 0.003
hydra:
  sweeper:
    params:
      dataset: scifact,nfcorpus,arguana
