"""From numbers to pages: plots, templates, and the sections that any study may get."""
