# @package _global_
# The 19,043 stories that have a body.
only: {dataset: [reuters]}
dataset: {stories: with_body}
