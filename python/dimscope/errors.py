"""The one error type for bad input."""


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the fix."""
