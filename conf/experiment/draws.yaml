# @package _global_
# The paper's grid on 30 random samples of Ohsumed's 5,000 negative abstracts. Each seed has its own sample.
defaults: [paper, _self_]
output: studies/draws
hydra:
  sweeper:
    params:
      dataset: ohsumed
      dataset.draw_seed: \${seed}
      seed: range(0,30)
      dim: 10,50,100
