"""Karami, Taming Wild High Dimensional Text Data with a Fuzzy Lash (arXiv:1712.05997)."""
