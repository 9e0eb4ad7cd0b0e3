# @package _global_
# Another draw of the 5,000 other abstracts.
only: {dataset: [ohsumed]}
dataset: {draw_seed: 1}
