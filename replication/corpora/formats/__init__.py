"""Readers of users' files, and the rules that they share for headers, columns and labels."""
