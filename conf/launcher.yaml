# A file of its own, listed before `experiment`, so that an experiment's choice wins over this one.
defaults:
  - override /hydra/launcher: joblib
