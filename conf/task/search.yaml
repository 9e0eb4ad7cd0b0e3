# Rank the documents for each query, and score the ranking against relevance judgements.
_target_: replication.tasks.search.Search
distance: cosine # or inner_product, or euclidean
depth: 1000 # documents retrieved for each query, as is usual at TREC
