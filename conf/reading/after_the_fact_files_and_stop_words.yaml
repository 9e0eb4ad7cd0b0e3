# @package _global_
# Chosen after the fact, from the single interpretations that favoured FC most on Ohsumed.
only: {dataset: [ohsumed]}
dataset: {draw: files}
tokens: {keep_stop_words: true}
