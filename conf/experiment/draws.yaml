# @package _global_
# The paper's grid on 30 draws of Ohsumed's 5,000 other abstracts. Each seed has its own draw.
defaults: [paper, _self_]
output: studies/draws
hydra:
  sweeper:
    params:
      dataset: ohsumed
      dataset.draw_seed: \${seed}
      seed: range(0,30)
      dim: 10,50,100
