# scikit-learn's default: digits and stop words are kept.
defaults: [letters, _self_]
pattern: '[\p{L}\p{N}_]{2,}'
keep_stop_words: true
pair_unspaced: false
