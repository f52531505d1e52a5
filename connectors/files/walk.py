"""The visible files under a path, and the places where the listing cannot be trusted."""

import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

from policies.errors import SaysoError, UnavailableError
from policies.reader import Failed, Skipped

_HIDDEN = (".", "~$")
"""Office keeps a lock file named "~$…" beside an open document."""


@dataclass(frozen=True, slots=True)
class File:
    """A regular file as it was when listed."""

    path: Path
    status: os.stat_result

    def stamp(self, version: int) -> str:
        """Changes when the file does, or when the `version` of its reader is raised."""
        # The change time catches a copy that kept its size and modification time.
        status = self.status
        return f"{version}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


@dataclass(slots=True)
class FolderListing:
    """What a walk found."""

    files: list[File] = field(default_factory=list)
    problems: list[Failed | Skipped] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)
    """Paths that could not be examined. What was stored from under them may still be there."""
    mounts: list[str] = field(default_factory=list)
    """Folders on another device than their parent."""


def existing(path: Path | str) -> Path:
    """The resolved path. Raises `SaysoError` if nothing is there."""
    try:
        return Path(path).expanduser().resolve(strict=True)
    except (OSError, RuntimeError):
        raise SaysoError(f"There is no file or folder at {path}. Check the path.") from None


def printable(path: Path) -> str:
    """A path as text that can be stored, even if its name is not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def unopened(path: Path, error: OSError) -> Failed:
    """The report of a file or folder that the system would not let us read."""
    return Failed(printable(path), f"It cannot be read: {error.strerror or 'unknown cause'}.")


def walk(root: Path) -> FolderListing:
    """List `root`, a folder or one file. Raises `UnavailableError` if it cannot be listed."""
    listing = FolderListing()
    try:
        status = root.stat()
        if stat.S_ISREG(status.st_mode):
            return FolderListing([File(root, status)])
        waiting = _children(root, status)
    except OSError as error:
        raise UnavailableError(
            f"Cannot list {printable(root)}: {error.strerror}. Check that it is mounted and "
            "readable. Nothing was removed."
        ) from None
    while waiting:
        path, device = waiting.pop()
        try:
            status = path.lstat()
            if stat.S_ISREG(status.st_mode):
                listing.files.append(File(path, status))
            elif stat.S_ISDIR(status.st_mode):
                waiting += _children(path, status)
                if status.st_dev != device:
                    listing.mounts.append(printable(path))
            # No link is followed: what one points to inside the folder is listed on its own.
            elif not Path(os.path.realpath(path)).is_relative_to(root):
                listing.problems.append(Skipped(printable(path), "It links out of the folder."))
        except OSError as error:
            listing.problems.append(unopened(path, error))
            listing.unlisted.append(printable(path))
    return listing


def _children(folder: Path, status: os.stat_result) -> list[tuple[Path, int]]:
    visible = (path for path in folder.iterdir() if not path.name.startswith(_HIDDEN))
    return [(path, status.st_dev) for path in sorted(visible, reverse=True)]
