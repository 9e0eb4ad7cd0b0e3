# 2,158 Reuters stories that ship with the package.
_target_: replication.corpora.reuters.load_sample
