# @package _global_
# A draw of files, so with duplicates and conflicting labels.
only: {dataset: [ohsumed]}
dataset: {draw: files}
