"""Zeroing the unused middle of each page of a SQLite file: `python page_gaps.py FILE`.

`secure_delete` overwrites a row where it stands. But when SQLite moves rows between pages it can
leave a copy in the gap between a page's cell pointers and its cells, and only VACUUM, which
rewrites the whole file, would clear that. SQLite never reads the gap, so zeroing it changes no
data, even if it stops halfway. See https://www.sqlite.org/fileformat2.html#b_tree_pages.

The caller holds the write lock, with the log fully checkpointed. This must be a process of its own,
because closing any descriptor of a file drops all the locks that a process holds on it.
"""

import os
import struct
import sys
from pathlib import Path

_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
"""By a b-tree page's first byte. Any other page begins with a page number."""
_MAX_PAGES = 2 << 24
"""Below this, no page number begins with a byte that marks a b-tree page."""
_PAGES_AT_ONCE = 256
_COUNTS = struct.Struct(">3xHH")


def zero_gaps(path: Path) -> None:
    with path.open("r+b") as file:
        header = file.read(100)
        size = int.from_bytes(header[16:18], "big")
        has_pointer_maps = any(header[52:56])
        if size == 1 or has_pointer_maps or path.stat().st_size >= _MAX_PAGES * size:
            sys.exit("The database file has a layout that Sayso does not write. Run VACUUM on it.")
        zeros, offset = bytes(size), size  # The first page holds only the schema.
        while pages := os.pread(file.fileno(), size * _PAGES_AT_ONCE, offset):
            for page in range(0, len(pages), size):
                if header_bytes := _HEADER_BYTES.get(pages[page]):
                    cells, content = _COUNTS.unpack_from(pages, page)
                    start = header_bytes + 2 * cells
                    if pages[page + start : page + content] != (gap := zeros[start:content]):
                        os.pwrite(file.fileno(), gap, offset + page + start)
            offset += len(pages)
        os.fsync(file.fileno())


if __name__ == "__main__":
    zero_gaps(Path(sys.argv[1]))
