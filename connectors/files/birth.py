"""When a file or folder was made. On Linux, Python's `stat` does not say, and only `statx` does."""

import ctypes
import os
import struct
import sys
from pathlib import Path

_statx = getattr(ctypes.CDLL(None), "statx", None) if sys.platform == "linux" else None
_WORKING_DIRECTORY = -100
_BIRTH_TIME = 0x800
_RESULT = struct.Struct("=I76xqI164x")
"""Of `struct statx`: which fields were filled, and the birth time's seconds and nanoseconds."""


def birth_time(path: Path, status: os.stat_result) -> str:
    """Empty if its file system keeps none."""
    if _statx is None:
        return str(getattr(status, "st_birthtime", ""))
    result = ctypes.create_string_buffer(_RESULT.size)
    _statx(_WORKING_DIRECTORY, os.fsencode(path), 0, _BIRTH_TIME, result)
    filled, seconds, nanoseconds = _RESULT.unpack(result.raw)
    return f"{seconds}.{nanoseconds:09}" if filled & _BIRTH_TIME else ""
