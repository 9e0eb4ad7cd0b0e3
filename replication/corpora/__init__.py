"""Reading documents and labels: from the published corpora, from users' files and from Python objects."""
