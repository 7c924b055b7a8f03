"""HDF5 can crash on a damaged file, so the command tries one before this process reads it."""

import os
import subprocess

from .library import encode, locations, raise_for

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


def screen(path: str | os.PathLike[str]) -> None:
    """Refuses all but a finished and sound output."""
    command: list[bytes] = [encode(locations()[1]), b"--screen", encode(path)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    raise_for(done.returncode, done.stderr.removeprefix(b"error: ").strip())


def is_hdf5(path: str | os.PathLike[str]) -> bool:
    """By its first bytes. A pipe is left unread."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(len(HDF5_SIGNATURE)) == HDF5_SIGNATURE
