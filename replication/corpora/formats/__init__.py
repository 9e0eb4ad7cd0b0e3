"""Users' files, a format to a module."""
