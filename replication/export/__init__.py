"""Features and models out."""
