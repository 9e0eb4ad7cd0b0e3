# The weighted matrix, unreduced. Its dim is recorded as 0.
_target_: sklearn.preprocessing.FunctionTransformer
accept_sparse: true
