_target_: replication.corpora.catalogue.load
corpus: emotion
positive: null # one label against the rest
