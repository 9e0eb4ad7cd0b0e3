"""What is particular to one published source. The rest of the package knows no paper."""
