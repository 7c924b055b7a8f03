"""The failure that a user can mend."""


class BadInput(Exception):
    """Ends the command with this message and exit status 2."""
