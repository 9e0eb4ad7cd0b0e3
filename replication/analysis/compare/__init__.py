"""Rankings of settings and of methods."""
