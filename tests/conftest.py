"""pytest set-up: the markers, and one clear failure when the binary is not built."""

import pytest
from harness import BINARY


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: a heavy simulation, left out of the sanitizer pass")


def pytest_sessionstart() -> None:
    if not BINARY.is_file():
        raise pytest.UsageError(f"{BINARY} does not exist: run make, or set SECTORSIM")
