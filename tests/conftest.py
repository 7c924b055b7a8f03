"""pytest set-up: the markers, measured errors, and one clear failure when the binary is not built."""

from collections.abc import Callable
from typing import SupportsFloat

import pytest
from harness import BINARY


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: a heavy simulation, left out of the sanitizer pass")


def pytest_sessionstart() -> None:
    if not BINARY.is_file():
        raise pytest.UsageError(f"{BINARY} does not exist: run make, or set SECTORSIM")


@pytest.fixture
def record_property(request: pytest.FixtureRequest) -> Callable[[str, SupportsFloat], None]:
    """As pytest's own, but with plain floats: parallel workers cannot send NumPy's."""
    return lambda name, value: request.node.user_properties.append((name, float(value)))
