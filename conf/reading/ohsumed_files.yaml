# @package _global_
# The sample is taken from files, not abstracts, so it has duplicates and conflicting labels.
only: {dataset: [ohsumed]}
dataset: {draw: files}
