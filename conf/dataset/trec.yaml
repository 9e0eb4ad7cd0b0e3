_target_: replication.corpora.catalogue.load
corpus: trec
positive: null # one label against the rest
