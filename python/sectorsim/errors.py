"""What the package raises and warns with."""


class InputError(ValueError):
    """A config, setting or file that cannot be used: the command's exit status 2, with its message."""


class SimulationError(RuntimeError):
    """A failure while running, such as a full disk or a lack of memory: the command's exit status 3."""


class SectorsimWarning(UserWarning):
    """One of the command's warnings."""
