# @package _global_
# The 11,367 stories that have a topic.
only: {dataset: [reuters]}
dataset: {stories: with_topic}
