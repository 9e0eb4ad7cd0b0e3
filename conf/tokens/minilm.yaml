# Sentence embeddings; they need the extra "embeddings". This model is for English, and may have been trained on texts of
# the public corpora. Use it with weighting=count, which changes nothing.
_target_: replication.features.sentences.SentenceEncoder
_pretrained_: true
model: sentence-transformers/all-MiniLM-L6-v2 # or any other that sentence-transformers loads
revision: null # a commit of the model
prefix: "" # before each text, in place of the model's own prompts
query_prefix: null # before a query of task=search, if it differs
truncate: null # true reads only the start of a long text. By default that is so for published corpora, and not for yours
max_unknown: null # the largest share of the texts that the model's vocabulary may fail to spell; by default 0.05
