# @package _global_
# FC stops at an absolute change of 1e-5.
only: {reducer: [fc15, fc2]}
reducer: {stop: absolute}
