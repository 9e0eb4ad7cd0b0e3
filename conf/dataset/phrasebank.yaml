_target_: replication.corpora.catalogue.load
corpus: phrasebank
positive: null # one label against the rest
