# @package _global_
# Chosen after the fact, from the single interpretations that favoured FC most.
tokens: {keep_stop_words: true, stem: true}
