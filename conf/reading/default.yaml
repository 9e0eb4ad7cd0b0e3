# @package _global_
# Our defaults for what the paper leaves open. In a reading, `only` names the cells that it can change, and
# `where_present` sets keys only in the files that have them.
only: {}
