"""Bytes in and out: limits, atomic writes, locks, and our own CSV files."""
