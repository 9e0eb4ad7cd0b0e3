_target_: replication.corpora.catalogue.load
corpus: agnews
positive: null # one label against the rest
