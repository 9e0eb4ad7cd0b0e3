_target_: replication.corpora.catalogue.load
corpus: stackoverflow
positive: null # one label against the rest
