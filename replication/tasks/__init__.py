"""What reduced features are used for, one task to a module. A task knows nothing of cells or files."""
