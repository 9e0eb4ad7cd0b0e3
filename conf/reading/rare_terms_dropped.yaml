# @package _global_
# Terms in fewer than five documents are dropped.
tokens: {min_documents: 5}
