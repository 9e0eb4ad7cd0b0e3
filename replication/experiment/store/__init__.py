"""What a study keeps on disk: records, requests and copies of corpora."""
