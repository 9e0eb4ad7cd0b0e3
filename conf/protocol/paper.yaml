# Reduce the whole corpus, without labels, then cross-validate the classifier.
_target_: replication.experiment.protocols.CrossValidation
folds: ${folds}
reduce_whole_corpus: true
