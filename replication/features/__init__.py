"""Tokens, counts and term weights."""
