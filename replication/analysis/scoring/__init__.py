"""From a task's raw outputs to metrics."""
