"""MLflow's view of a study."""
