"""Does the fuzzy neighbour embedding beat SVD, and why? The folder is also a --config-dir, with its ablations."""
