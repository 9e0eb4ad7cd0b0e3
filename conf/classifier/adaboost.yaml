_target_: replication.AdaBoostM1Classifier
n_estimators: 10
