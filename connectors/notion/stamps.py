"""What the store remembers of each source, which is all the map of the tree that a run needs."""

import zlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from datetime import datetime, timedelta
from typing import Self

from connectors.notion.objects import Kind, Link, Node, last_id
from connectors.notion.tree import Place

READER_VERSION = 2
"""Raise it when pages would be read differently, and every page is read again."""

MINUTE = timedelta(seconds=75)
"""Notion rounds edit times down to the minute, and its clock is not quite ours."""


@dataclass(frozen=True, slots=True)
class Stamp:
    """How a page stood when it was read."""

    version: int
    kind: Kind
    holder: str
    edited: int
    path: int
    settled: bool
    """False if it was read within its edit minute, so that a later edit could look the same."""

    @classmethod
    def of(cls, node: Node, place: Place, read_at: datetime) -> Self:
        edited, settled = int(node.edited.timestamp()), read_at >= node.edited + MINUTE
        return cls(READER_VERSION, node.link.kind, place.holder, edited, checksum(place), settled)

    @classmethod
    def parse(cls, text: str) -> Self:
        version, kind, holder, edited, path, settled = text.split("|")
        return cls(int(version), Kind(kind), holder, int(edited), int(path), settled == "True")

    def __str__(self) -> str:
        return "|".join(map(str, astuple(self)))

    @property
    def reliable(self) -> bool:
        return self.settled and self.version == READER_VERSION

    def is_behind(self, node: Node) -> bool:
        """Whether a listing shows the node edited, moved or trashed since."""
        parent = node.parent
        moved = parent is None or (parent.kind is not Kind.BLOCK and parent.id != self.holder)
        return (
            node.edited.timestamp() > self.edited or node.trashed or (moved and self.holder != "")
        )


def checksum(place: Place) -> int:
    """Tells that a path changed. Titles are not redacted yet, so it is too short to reveal one."""
    return zlib.crc32("\0".join((*place.path, *place.refs)).encode(errors="replace"))


class Stored:
    """The stamps of a connection's sources by id, and which sources each one holds."""

    def __init__(self, known: Mapping[str, str]) -> None:
        # A source taken over from an export has no stamp until it is read.
        self.stamps = {
            id: Stamp.parse(stamp) for ref, stamp in known.items() if stamp and (id := last_id(ref))
        }
        self._held: defaultdict[str, list[Link]] = defaultdict(list)
        for id, stamp in self.stamps.items():
            self._held[stamp.holder].append(self.link(id))

    def link(self, id: str) -> Link:
        return Link(self.stamps[id].kind, id)

    def held_by(self, id: str) -> list[Link]:
        return self._held.get(id, [])
