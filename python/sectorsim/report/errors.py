"""The failures that have a message for the user."""


class BadInput(Exception):
    """Ends the command with this message and exit status 2."""


class Failure(Exception):
    """The same with status 3, for a system error such as a full disk."""
