# Fit on all training documents and score the test set, as many papers do. Nothing is left to choose settings on.
defaults: [holdout, _self_]
validation: 0
reduce_whole_corpus: false # true fits vocabulary, weights and reducer on the test texts too, without labels
per_class: null # train on only so many documents of each class
