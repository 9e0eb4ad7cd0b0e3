"""One module per section of a report. Each returns None when the study has nothing for it."""
