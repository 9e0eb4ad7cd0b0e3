"""The one error that the command line shows without a traceback."""


class InputError(ValueError):
    """Something the user can mend. The message names the cause and the remedy."""
