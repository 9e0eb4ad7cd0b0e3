"""Quantisers, which store each document's features in few bytes. docs/bytes.md describes them."""
