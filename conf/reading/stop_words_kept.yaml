# @package _global_
# No stop list.
tokens: {keep_stop_words: true}
