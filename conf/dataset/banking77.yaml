_target_: replication.corpora.catalogue.load
corpus: banking77
positive: null # one label against the rest
