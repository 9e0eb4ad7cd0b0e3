# LDA as the benchmark runs it: on counts without stop words or the terms of one document, in ten online passes.
_target_: sklearn.pipeline.make_pipeline
_input_: text
_args_:
  - _target_: sklearn.feature_extraction.text.CountVectorizer
    min_df: 2
    analyzer:
      _target_: replication.features.tokens.Tokenizer
  - _target_: sklearn.decomposition.LatentDirichletAllocation
    n_components: ${dim}
    max_iter: 10
    learning_method: online
    random_state: ${seed}
