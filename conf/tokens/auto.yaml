# The default: words for classifying texts of your own, where "not" can decide a class, and otherwise letters.
defaults: [letters, _self_]
keep_stop_words: null
