_target_: sklearn.pipeline.make_pipeline
_args_:
  - {_target_: replication.ExactSVD, n_components: '${dim}'}
  - {_target_: sklearn.preprocessing.Normalizer}
