"""The package has its library's version."""

import ctypes

from .library import function

__version__: str = function("sectorsim_version", ctypes.c_char_p)().decode()
