_target_: replication.corpora.catalogue.load
corpus: scifact
first_queries: null # use only so many of the queries
