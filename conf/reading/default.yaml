# @package _global_
# Our defaults for what the paper leaves open. In a reading, `only` names the cells that it can change.
only: {}
