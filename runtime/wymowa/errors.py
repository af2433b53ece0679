"""The one exception type that callers need to catch."""


class WymowaError(Exception):
    """Bad input or a bad pack. The message is one line that names the cause."""
