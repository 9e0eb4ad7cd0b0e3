_target_: replication.corpora.catalogue.load
corpus: cacm
first_queries: null # use only so many of the queries
