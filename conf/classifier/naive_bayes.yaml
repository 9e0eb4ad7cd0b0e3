# Multinomial on the unreduced sparse matrix, Gaussian on reduced features.
_target_: replication.classifiers.bayes.NaiveBayes
_standardize_: true
alpha: 1.0
