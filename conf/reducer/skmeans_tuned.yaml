# Hard spherical k-means as the benchmark runs it: the cosines are then scaled to unit length.
_target_: sklearn.pipeline.make_pipeline
_args_:
  - _target_: replication.SphericalKMeans
    n_components: ${dim}
    max_iter: 100
    tol: 1.0e-5
    random_state: ${seed}
  - _target_: sklearn.preprocessing.Normalizer
