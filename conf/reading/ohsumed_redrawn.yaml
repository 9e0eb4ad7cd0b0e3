# @package _global_
# Another random sample of the 5,000 negative abstracts.
only: {dataset: [ohsumed]}
dataset: {draw_seed: 1}
