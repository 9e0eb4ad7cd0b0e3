_target_: replication.corpora.catalogue.load
corpus: r8
positive: null # one label against the rest
