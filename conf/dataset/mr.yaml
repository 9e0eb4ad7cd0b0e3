_target_: replication.corpora.catalogue.load
corpus: mr
positive: null # one label against the rest
