"""The one error that is the user's to fix."""


class InputError(ValueError):
    """Bad input. The message is plain text that names the cause, fit to show as it is."""
