# Runs of two or more letters, in lower case.
_target_: replication.features.tokens.Tokenizer
pattern: '[\p{L}\p{M}]{2,}'
keep_stop_words: false
stem: false
pair_unspaced: true # character pairs for Chinese, Japanese, Thai and the like
min_documents: 1
