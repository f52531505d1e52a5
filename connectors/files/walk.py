"""The visible files under a path, and the places where the listing cannot be trusted."""

import os
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from connectors.files.birth import birth_time
from policies.connectors import FOLDER
from policies.errors import SaysoError, UnavailableError
from policies.reader import FOLDER_KIND, Entry, Failed, Skipped

_HIDDEN = (".", "~$")
"""Office keeps a lock file named "~$…" beside an open document."""


@dataclass(frozen=True, slots=True)
class File:
    """A regular file as it was when listed."""

    path: Path
    status: os.stat_result
    within: tuple[str, ...] = ()
    """The refs of the folders above it, outermost first."""

    @property
    def modified(self) -> datetime:
        return datetime.fromtimestamp(self.status.st_mtime, UTC)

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
    skipped: list[str] = field(default_factory=list)
    """Paths that are not the connection's to read."""
    skipped_files: list[File] = field(default_factory=list)
    """Those of them that are files."""
    mounts: list[str] = field(default_factory=list)
    """Folders on another device than their parent."""
    entries: list[Entry] = field(default_factory=list)
    """The root, and each folder and file that was not skipped."""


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


def refs_of(path: Path, status: os.stat_result) -> tuple[str, ...]:
    """A path's ref, and an alias that outlasts a rename or a move on its disk."""
    ref = FOLDER.ref(printable(path))
    if not status.st_ino:  # Some network drives give none.
        return (ref,)
    # A deleted entry's inode soon goes to a new one, which a time tells apart from it.
    time = birth_time(path, status)
    if not time and not stat.S_ISDIR(status.st_mode):
        time = str(status.st_mtime_ns)
    return ref, FOLDER.ref("inode", str(status.st_dev), str(status.st_ino), time)


def walk(root: Path, skips: Callable[..., bool] = lambda *refs: False) -> FolderListing:
    """List `root`, a folder or one file, less what it `skips` when given an entry's refs.

    Raises `UnavailableError` if it cannot be listed.
    """
    listing = FolderListing()
    try:
        status = root.stat()
        above = tuple(ref for each in root.parents[::-1] for ref in refs_of(each, each.stat()))
        listing.entries.append(_entry(root, status, above))
        if stat.S_ISREG(status.st_mode):
            listing.files.append(File(root, status, above))
            return listing
        waiting = _children(root, status, above)
    except OSError as error:
        raise UnavailableError(
            f"Cannot list {printable(root)}: {error.strerror}. Check that it is mounted and "
            "readable. Nothing was removed."
        ) from None
    while waiting:
        path, device, above = waiting.pop()
        try:
            status = path.lstat()
            entry = _entry(path, status, above)
            if skips(*entry.refs):
                listing.skipped.append(printable(path))
                if stat.S_ISREG(status.st_mode):
                    listing.skipped_files.append(File(path, status))
            elif stat.S_ISREG(status.st_mode):
                listing.entries.append(entry)
                listing.files.append(File(path, status, above))
            elif stat.S_ISDIR(status.st_mode):
                listing.entries.append(entry)
                waiting += _children(path, status, above)
                if status.st_dev != device:
                    listing.mounts.append(printable(path))
            # No link is followed: what one points to inside the folder is listed on its own.
            elif not Path(os.path.realpath(path)).is_relative_to(root):
                listing.problems.append(Skipped(printable(path), "It links out of the folder."))
        except OSError as error:
            listing.problems.append(unopened(path, error))
            listing.unlisted.append(printable(path))
    return listing


def _entry(path: Path, status: os.stat_result, above: tuple[str, ...]) -> Entry:
    kind = FOLDER_KIND if stat.S_ISDIR(status.st_mode) else printable(Path(path.suffix.lower()))
    return Entry(refs_of(path, status), above, kind)


def _children(
    folder: Path, status: os.stat_result, above: tuple[str, ...]
) -> list[tuple[Path, int, tuple[str, ...]]]:
    within = (*above, *refs_of(folder, status))
    visible = (path for path in folder.iterdir() if not path.name.startswith(_HIDDEN))
    return [(path, status.st_dev, within) for path in sorted(visible, reverse=True)]
