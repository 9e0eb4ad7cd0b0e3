_target_: replication.corpora.catalogue.load
corpus: newsgroups
positive: null # one label against the rest
headers: false
