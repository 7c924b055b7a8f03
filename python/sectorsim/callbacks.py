"""What Python does during a call into the library: warnings, notes, the progress bar and signals.

ctypes discards an exception that leaves a callback. Here it is kept instead, the library is told to stop, and
it is raised once the call has returned.
"""

import contextlib
import ctypes
import functools
import inspect
import logging
import re
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from .errors import SectorsimWarning
from .library import function

OnMessage = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_char_p)
OnProgress = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_double)
ShouldStop = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)

WARNING = 1  # of sectorsim_severity
STOP_REASON = ctypes.create_string_buffer(b"interrupted")
BAR_DELAY_S = 1.0
NEXT_COMBINATION = re.compile(r"(\d+) of (\d+): ")  # the note before each run of a sweep


def warn_at_users_line(text: str) -> None:
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("sectorsim", "contextlib"):
        level, frame = level + 1, frame.f_back
    warnings.warn(text, SectorsimWarning, stacklevel=level)


class Callbacks:
    """Those of one call."""

    def __init__(self, progress: bool) -> None:
        self.raised: BaseException | None = None
        self.warned: set[str] = set()
        self.shows_progress = progress
        self.bar: Any = None
        self.start_s = time.monotonic()
        self.run, self.runs = 0, 1

    def guarded(self, action: Callable[..., object], *arguments: Any) -> None:
        try:
            action(*arguments)
        except BaseException as exception:
            self.raised = self.raised or exception

    def on_message(self, _user: int, severity: int, message: bytes) -> None:
        text = message.decode(errors="replace")
        if severity != WARNING:
            logging.getLogger("sectorsim").info("%s", text)
            if found := NEXT_COMBINATION.match(text):
                self.run, self.runs = int(found[1]) - 1, int(found[2])
        elif text not in self.warned:  # a sweep loads its config many times
            self.warned.add(text)
            warn_at_users_line(text)

    def on_progress(self, _user: int, share_done: float) -> None:
        if not self.shows_progress or time.monotonic() - self.start_s < BAR_DELAY_S:
            return
        share = (self.run + share_done) / self.runs
        if self.bar is None:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "IProgress not found")  # a notebook then gets a text bar
                from tqdm.auto import tqdm  # noqa: PLC0415

            self.bar = tqdm(total=1, initial=share, leave=False, bar_format="{l_bar}{bar}| {remaining} left")
        self.bar.update(share - self.bar.n)

    def should_stop(self, _user: int) -> int | None:
        return None if self.raised is None else ctypes.addressof(STOP_REASON)

    @contextlib.contextmanager
    def installed(self, simulator: ctypes.c_void_p) -> Iterator[None]:
        set_callbacks = function("sectorsim_set_callbacks", None, *[ctypes.c_void_p] * 5)
        pointers = (
            OnMessage(functools.partial(self.guarded, self.on_message)),
            OnProgress(functools.partial(self.guarded, self.on_progress)),
            ShouldStop(self.should_stop),
        )
        with contextlib.ExitStack() as stack:
            # Python runs a signal's handler in the main thread, at the start of the next callback.
            if threading.current_thread() is threading.main_thread():
                for number in signal.valid_signals():
                    if callable(handler := signal.getsignal(number)):
                        stack.callback(signal.signal, number, handler)
                        signal.signal(number, functools.partial(self.guarded, handler))
            set_callbacks(simulator, *pointers, None)
            try:
                yield
            finally:
                set_callbacks(simulator, None, None, None, None)
                if self.bar is not None:
                    self.bar.close()
