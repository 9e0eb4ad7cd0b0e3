# @package _global_
# Every reasonable interpretation of what the paper leaves open, one at a time, and the combinations that favour FC most.
defaults: [paper, _self_]
output: studies/readings
hydra:
  sweeper:
    params:
      dim: 10,50,100
      reading: glob(*)
