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
      - _unless_: [quantiser]
        task: classify
        dataset: r8,bbc,agnews,mr,subj,trec,sms_spam,banking77,emotion,stackoverflow,phrasebank,thucnews,newsgroups,ohsumed,imdb
        dim: 10,50,100
        classifier: tuned_logistic,random_forest
