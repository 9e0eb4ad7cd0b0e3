"""Texts and labels in: the published corpora and users' files."""
