"""What to do when using the index fails: build it again, unless the disk is full."""

import logging
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from policies.errors import UnavailableError

T = TypeVar("T")

_LEAST_FREE_BYTES = 32 << 20
_PAUSE_SECONDS = 600
"""A fault that no rebuild mends must not cause one for every question."""
_log = logging.getLogger(__name__)


class Recovery:
    def __init__(self, folder: Path, discard: Callable[[], None]) -> None:
        self._folder, self._discard = folder, discard
        self._rebuilt_at = -float("inf")

    def attempt(self, use: Callable[[], T]) -> T:
        """Use the index, and once more on a new one if its files turn out to be damaged."""
        try:
            return use()
        except BaseException as error:
            if not _may_be_damage(error):
                raise
            if self._folder.is_dir() and shutil.disk_usage(self._folder).free < _LEAST_FREE_BYTES:
                raise UnavailableError(
                    f"The disk that holds {self._folder} is full, so Sayso cannot search. "
                    "Free some space. Nothing was lost."
                ) from error
            if time.monotonic() - self._rebuilt_at < _PAUSE_SECONDS:
                raise
            _log.warning("The index could not be used, so it is being built again.", exc_info=True)
        self._rebuilt_at = time.monotonic()
        self._discard()
        return use()


def _may_be_damage(error: BaseException) -> bool:
    """Tantivy raises `ValueError`, or panics with a type that cannot be imported."""
    panicked = type(error).__name__ == "PanicException"
    return panicked or isinstance(error, ValueError | OSError | LookupError)
