"""A tantivy index that is written in small shards and searched as one.

Tantivy keeps a deleted document's words until it merges the segment, and nothing can force that.
So each range of keys is an index of its own, small enough to write again in a moment. The parent
folder holds hard links to every shard's segments, and a `meta.json` that lists them all.
"""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tantivy

SHARD_KEYS = 4_096
_OPEN_AT_ONCE = 4
_WRITER_BYTES = 15_000_000
_META = "meta.json"
_SEGMENT_FILE = re.compile(r"[0-9a-f]{32}\.")


def keys_in(shard: int) -> range:
    return range(shard * SHARD_KEYS, (shard + 1) * SHARD_KEYS)


class Shards:
    """Write only under the index's lock, and `close` afterwards: tantivy admits one writer."""

    def __init__(self, folder: Path, open_index: Callable[[Path], tantivy.Index]) -> None:
        self._folder = folder
        self._open_index = open_index
        self._writers: dict[int, tantivy.IndexWriter] = {}

    def writer(self, shard: int) -> tantivy.IndexWriter:
        if shard not in self._writers and len(self._writers) >= _OPEN_AT_ONCE:
            self._commit(next(iter(self._writers)))
        writer = self._writers.pop(shard, None)
        if writer is None:
            index = self._open_index(self._folder / f"shard{shard}")
            writer = index.writer(_WRITER_BYTES, num_threads=1)
        self._writers[shard] = writer  # The last in the dict is the most recently used.
        return writer

    def with_deletions(self) -> list[int]:
        """The shards whose files still hold the words of a replaced or deleted document."""
        return [
            int(folder.name.removeprefix("shard"))
            for folder, segment in self._segments()
            if segment["deletes"]
        ]

    def publish(self) -> None:
        """Commit what was written, and make the parent folder an index of exactly that."""
        for shard in list(self._writers):
            self._commit(shard)
        segments = self._segments()
        linked = {file.name for file in os.scandir(self._folder) if _SEGMENT_FILE.match(file.name)}
        wanted = set()
        for folder, segment in segments:
            prefix = segment["segment_id"].replace("-", "")
            own = {file.name for file in os.scandir(folder) if file.name.startswith(prefix)}
            for name in own - linked:
                os.link(folder / name, self._folder / name)
            wanted |= own
        draft = self._folder / "meta.new"
        listed = {"segments": [segment for _, segment in segments]}
        draft.write_text(json.dumps(_meta(self._folder) | listed))
        draft.replace(self._folder / _META)
        for name in linked - wanted:
            (self._folder / name).unlink()

    def close(self) -> None:
        """Drop whatever was not published."""
        while self._writers:
            self._writers.popitem()[1].wait_merging_threads()

    def _commit(self, shard: int) -> None:
        self._writers[shard].commit()
        self._writers.pop(shard).wait_merging_threads()

    def _segments(self) -> list[tuple[Path, dict[str, Any]]]:
        folders = sorted(meta.parent for meta in self._folder.glob(f"shard*/{_META}"))
        return [(folder, segment) for folder in folders for segment in _meta(folder)["segments"]]


def _meta(folder: Path) -> dict[str, Any]:
    meta: dict[str, Any] = json.loads((folder / _META).read_bytes())
    return meta
