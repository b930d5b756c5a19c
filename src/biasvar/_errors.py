"""The one exception that means bad input, as against a bug in this library."""


class InputError(ValueError):
    """What was passed in cannot be used, for the reason that the message gives."""
