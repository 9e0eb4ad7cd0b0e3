_target_: replication.FunctionalTreeClassifier
n_boosting_rounds: 15
min_samples_leaf: 15
confidence: 0.1
