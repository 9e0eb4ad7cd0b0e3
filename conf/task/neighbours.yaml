# Hold out some documents as queries, and count how many of their ten nearest neighbours are kept. It needs no labels.
_target_: replication.tasks.neighbour_recall.NeighbourRecall
distance: null # cosine, inner_product or euclidean. By default the cosine, but you must choose if your vectors' lengths vary
queries: 1000 # at most, and never more than a fifth of the documents
