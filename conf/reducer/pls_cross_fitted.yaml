# Partial least squares. A training document's features come from a fit that did not see its label.
_target_: replication.reducers.cross_fitting.CrossFitted
_supervised_: true
cv: 5
reducer:
  _target_: replication.PartialLeastSquares
  n_components: ${dim}
