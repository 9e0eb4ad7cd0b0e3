"""scikit-learn classifiers with the behaviour of Weka 3.6's defaults."""
