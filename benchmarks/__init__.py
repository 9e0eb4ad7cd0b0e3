"""Benchmarks, and checks that need Weka or the full corpora."""
