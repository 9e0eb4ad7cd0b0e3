_target_: replication.corpora.imdb.load_imdb
positive: pos
