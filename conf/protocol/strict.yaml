# Vocabulary, weights and reducer are fitted on the training folds alone.
_target_: replication.experiment.protocols.CrossValidation
folds: ${folds}
reduce_whole_corpus: false
