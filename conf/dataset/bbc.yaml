_target_: replication.corpora.catalogue.load
corpus: bbc
positive: null # one label against the rest
