_target_: replication.corpora.catalogue.load
corpus: thucnews
positive: null # one label against the rest
