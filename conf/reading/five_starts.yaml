# @package _global_
# FC keeps the best of five starts.
only: {reducer: [fc15, fc2]}
reducer: {n_init: 5}
