# @package _global_
# Are Grain and Virus Diseases special? Reuters' ten commonest topics and Ohsumed's 23 categories, each against the rest.
# The tasks of a corpus have the same documents, so they share each reduction.
output: studies/topics
hydra:
  sweeper:
    params:
      reducer: svd,fc15,fc2
      dim: 50
      classifier: random_forest,adaboost,functional_tree
    grids:
      - dataset: reuters
        dataset.positive: earn,acq,money-fx,crude,grain,trade,interest,wheat,ship,corn
      - dataset: ohsumed
        dataset.draw: whole
        dataset.others: "null"
        dataset.positive: C01,C02,C03,C04,C05,C06,C07,C08,C09,C10,C11,C12,C13,C14,C15,C16,C17,C18,C19,C20,C21,C22,C23
