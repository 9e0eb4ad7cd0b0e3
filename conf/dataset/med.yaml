_target_: replication.corpora.catalogue.load
corpus: med
first_queries: null # use only so many of the queries
