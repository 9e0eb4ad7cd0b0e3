# c-means as the benchmark runs it. Unit rows and a low fuzzifier keep its centres apart.
_target_: sklearn.pipeline.make_pipeline
_args_:
  - _target_: replication.ExactSVD
    n_components: ${dim}
  - _target_: sklearn.preprocessing.Normalizer
  - _target_: replication.FuzzyCMeans
    n_components: ${dim}
    fuzzifier: 1.1
    random_state: ${seed}
