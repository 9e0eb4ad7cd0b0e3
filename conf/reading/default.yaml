# @package _global_
# Our defaults for what the paper leaves open. Each other file here is another interpretation. In it,
# `only` names the choices that it can change, and
# `where_present` sets keys only in the files that have them.
only: {}
