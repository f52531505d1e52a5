"""Zeroing the unused middle of each page of a SQLite file: `python page_gaps.py FILE`.

`secure_delete` overwrites a row where it stands. But when SQLite moves rows between pages it can
leave a copy in the gap between a page's cell pointers and its cells, and only VACUUM, which
rewrites the whole file, would clear that. SQLite never reads the gap, so zeroing it changes no
data, even if it stops halfway. See https://www.sqlite.org/fileformat2.html#b_tree_pages.

This must be a process of its own, because closing any descriptor of a file drops all the locks that
a process holds on it. It takes the write lock itself: a lock of its parent's would end if the
parent were killed, and a gap could then fill with rows between being measured and being zeroed.
"""

import os
import sqlite3
import struct
import sys
from contextlib import closing
from pathlib import Path

LOG_IN_USE = 75
"""The exit code if a reader or a checkpoint was in the way, so that it is worth trying again."""

_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
"""By a b-tree page's first byte. Any other page begins with a page number."""
_MAX_PAGES = 2 << 24
"""Below this, no page number begins with a byte that marks a b-tree page."""
_PAGES_AT_ONCE = 256
_COUNTS = struct.Struct(">3xHH")
_LOCK_SECONDS = 60


def zero_gaps(path: Path) -> bool:
    """Say whether it was done. It is not while the log holds pages that the file lacks."""
    with (
        path.open("r+b") as file,  # It closes last, when SQLite needs its locks no longer.
        _connect(path, "ro") as reader,
        _connect(path, "rw") as writer,
        _connect(path, "rw") as checkpointer,
    ):
        # The last connection to close may delete the log, unless it is a read-only one like this.
        reader.execute("PRAGMA user_version").fetchall()
        writer.execute("BEGIN IMMEDIATE")
        _, logged, copied = checkpointer.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        if logged != copied or logged < 0:
            return False  # A checkpoint needs no write lock, and could still change the file.
        _zero_pages(file.fileno())
        # Any commit makes other connections drop the pages that they cached, gaps and all.
        [version] = writer.execute("PRAGMA user_version").fetchone()
        writer.execute(f"PRAGMA user_version={version}")
        writer.execute("COMMIT")
        return True


def _connect(path: Path, mode: str) -> closing[sqlite3.Connection]:
    address = f"{path.resolve().as_uri()}?mode={mode}"
    return closing(sqlite3.connect(address, _LOCK_SECONDS, isolation_level=None, uri=True))


def _zero_pages(file: int) -> None:
    header = os.pread(file, 100, 0)
    size = int.from_bytes(header[16:18], "big")
    # An extension may keep a checksum of each page in its reserved bytes.
    has_reserved_bytes, has_pointer_maps = bool(header[20]), any(header[52:56])
    too_large = size == 1 or os.fstat(file).st_size >= _MAX_PAGES * size
    if has_reserved_bytes or has_pointer_maps or too_large:
        sys.exit("The database's file has an unusual layout. Restore a backup into a new store.")
    zeros, offset = bytes(size), size  # The first page holds only the schema.
    while pages := os.pread(file, size * _PAGES_AT_ONCE, offset):
        # A read may come up short. Taking the middle of a page for its start would destroy rows.
        if not (whole := len(pages) - len(pages) % size):
            sys.exit("The database's file could not be read in whole pages.")
        for page in range(0, whole, size):
            if header_bytes := _HEADER_BYTES.get(pages[page]):
                cells, content = _COUNTS.unpack_from(pages, page)
                start = header_bytes + 2 * cells
                if pages[page + start : page + content] != (gap := zeros[start:content]):
                    os.pwrite(file, gap, offset + page + start)
        offset += whole
    os.fsync(file)


if __name__ == "__main__":
    sys.exit(0 if zero_gaps(Path(sys.argv[1])) else LOG_IN_USE)
