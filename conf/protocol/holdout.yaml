# Fit everything on one training split; score a validation split and a test set.
_target_: replication.experiment.protocols.Holdout
validation: 0.1 # of what the test set leaves
test: 0.2 # for a corpus without an official test set
