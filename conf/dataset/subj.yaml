_target_: replication.corpora.catalogue.load
corpus: subj
positive: null # one label against the rest
