# @package _global_
# How small can my vectors be? docs/shrink.md is its guide. A task runs only if the corpus has what it needs, and the
# budgets stop at a quarter of the original size.
defaults:
  - override /task: neighbours
  - override /tokens: minilm # only for texts
output: studies/shrink
shared_rank: 1024 # so that one fit serves all budgets
where_present:
  dataset: {sample: 10000, keep_unlabelled: true}
  task: {starts: 3, draws: 5}
hydra:
  sweeper:
    adapt: true
    params:
      task: neighbours,search,cluster,few_labels
    grids:
      # SVD leaves the vectors uncentred, and so keeps their cosines better than PCA.
      - {reducer: svd, quantiser: 'int8,int4', bytes: '8,16,32,48,64,96,128,192,256,384,512,768,1024,2048,4096'}
      - {reducer: 'pca,truncate', quantiser: int4, bytes: '8,16,32,64,128,256,512,1024,2048'}
      - {reducer: svd, quantiser: pq, bytes: '8,16,32,48,64,96,128'} # its fit takes longer with every byte
      - {reducer: none, quantiser: allocated, bytes: '8,16,32,48,64,96,128,192,256'}
      - {reducer: none, quantiser: 'int8,int4,sign'}
