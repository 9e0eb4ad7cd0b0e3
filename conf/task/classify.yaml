# Fit the classifier on the training documents' features, and predict the class of each held-out document.
_target_: replication.tasks.classify.Classify
