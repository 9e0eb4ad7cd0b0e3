# An invented collection for task=search. It ships with the package, and is too small to judge methods by.
_target_: replication.corpora.catalogue.load_tiny_collection
