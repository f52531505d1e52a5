"""Telling whether anything but Sayso has touched an index's files, without reading them.

After each write, every file's size and time of change are recorded. Whatever then deletes, cuts
or overwrites a file changes one of those.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SEAL, _WRITING = ".seal", ".writing"
_UNSEALED = (".", "replaced")
"""Locks, and the list of replaced texts, change between writes."""

Files = dict[str, list[int]]


def files(folder: Path | str, *, deep: bool = True) -> Files:
    """Each file's size and time of change, by its path in the folder."""
    found: Files = {}
    try:
        for entry in list(os.scandir(folder)):
            if entry.name.startswith(_UNSEALED):
                continue
            if not entry.is_dir():
                status = entry.stat()
                found[entry.name] = [status.st_size, status.st_mtime_ns]
            elif deep:
                found |= {f"{entry.name}/{name}": it for name, it in files(entry.path).items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return found


def is_intact(folder: Path) -> bool:
    """Call it under the index's lock. A write that was cut short is no damage: it is done again."""
    if was_cut_short(folder):
        return True
    try:
        return bool(json.loads((folder / _SEAL).read_bytes()) == files(folder))
    except (OSError, ValueError):
        return False


def was_cut_short(folder: Path) -> bool:
    """Whether the last write did not end, so that some files may be ahead of others."""
    return (folder / _WRITING).exists()


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Seal the folder again once the block has changed it."""
    (folder / _WRITING).touch()
    yield
    (folder / _SEAL).write_text(json.dumps(files(folder)))
    (folder / _WRITING).unlink()
