"""Dividing cells into jobs, and the processes that run them."""
