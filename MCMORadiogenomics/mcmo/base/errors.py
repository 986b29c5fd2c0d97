"""The one error that users are meant to see."""


class InputError(ValueError):
    """Input was refused. The message names the file or value, the cause, and what to do."""
