"""Building an estimator from its settings, describing it once, and fitting it."""
