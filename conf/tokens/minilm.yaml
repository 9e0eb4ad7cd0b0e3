# Sentence embeddings; they need the extra "embeddings". This model is for English, reads 256 word pieces of a text, and
# may have been trained on texts of the public corpora. Use it with weighting=count, which changes nothing.
_target_: replication.features.sentences.SentenceEncoder
_pretrained_: true
model: sentence-transformers/all-MiniLM-L6-v2 # or any other that sentence-transformers loads
revision: null # a commit of the model
prefix: "" # such as "query: " for E5
query_prefix: null # before a query of task=search, if it differs. E5 wants prefix "passage: " and "query: " here
