"""One module per command of `fuzzylash`."""
