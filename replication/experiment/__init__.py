"""From settings to records: folds, cache, study folder, MLflow."""
