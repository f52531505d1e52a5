"""Waiting in the main thread without missing SIGTERM or Ctrl-C."""

import time
from collections.abc import Callable

_PAUSE_SECONDS = 0.1


def idle(until: Callable[[], bool] = lambda: False) -> None:
    """Return once `until` is true, or raise what a signal's handler raises.

    The system may hand a signal to any thread, while Python runs its handler only in the main
    thread, and only when that is awake. So a wait with no timeout could miss the signal for good.
    """
    while not until():
        time.sleep(_PAUSE_SECONDS)
