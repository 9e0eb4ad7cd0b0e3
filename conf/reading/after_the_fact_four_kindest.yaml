# @package _global_
# Chosen after the fact, from the single interpretations that favoured FC most on Reuters: stop words kept,
# stemming, rare terms dropped and unit rows.
only: {dataset: [reuters]}
tokens: {keep_stop_words: true, stem: true, min_documents: 5}
weighting: {unit_rows: true}
