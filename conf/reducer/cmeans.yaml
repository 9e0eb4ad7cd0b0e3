# scikit-fuzzy's Euclidean c-means needs dense input, so it clusters LSA components.
_target_: sklearn.pipeline.make_pipeline
_args_:
  - _target_: replication.ExactSVD
    n_components: ${dim}
  - _target_: replication.FuzzyCMeans
    n_components: ${dim}
    fuzzifier: 1.5
    random_state: ${seed}
