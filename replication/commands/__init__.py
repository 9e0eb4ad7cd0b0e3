"""The command line: a module per command of `fuzzylash`, and what they share."""
