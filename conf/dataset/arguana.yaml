_target_: replication.corpora.catalogue.load
corpus: arguana
first_queries: null # use only so many of the queries
