# @package _global_
# Porter's stemmer.
tokens: {stem: true}
