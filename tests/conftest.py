"""pytest set-up: the markers, measured errors, and one clear failure when the binary is not built."""

import signal
from collections.abc import Callable
from pathlib import Path
from typing import SupportsFloat

import pytest
from harness import BINARY

MARKERS = {
    "slow": "a heavy simulation, left out of the sanitizer pass",
    "sanitized": "in the sanitizer pass, although make/checks.mk leaves the rest of its file out",
    "mpi": "needs a build with MPI; runs only if -m names it",
    "exhaustive": "more cases of a quick test; runs only if -m names it, as make test-exhaustive does",
    "sample": "a part of an exhaustive case, and so left out where -m names those",
}


def pytest_configure(config: pytest.Config) -> None:
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    unasked = [name for name in ("mpi", "exhaustive") if name not in config.option.markexpr]
    if "exhaustive" not in unasked:
        unasked.append("sample")
    items[:] = [item for item in items if not any(map(item.get_closest_marker, unasked))]


def pytest_sessionstart() -> None:
    if not BINARY.is_file():
        raise pytest.UsageError(f"{BINARY} does not exist: run make, or set SECTORSIM")


@pytest.fixture
def record_property(request: pytest.FixtureRequest) -> Callable[[str, SupportsFloat], None]:
    """As pytest's own, but with plain floats: parallel workers cannot send NumPy's."""
    return lambda name, value: request.node.user_properties.append((name, float(value)))


@pytest.fixture
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ctrl_c():
    """A background job starts with SIGINT ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
