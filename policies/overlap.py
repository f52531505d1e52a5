"""Where connections overlap, one of them holds each source, and the narrowest audience wins.

A source lies within places: folders, Notion pages, a Productive project. A connection draws a
boundary around one. The answer depends on the boundaries alone, never on who read the source first.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from policies.labels import TEAM, Audience
from policies.refs import Ref
from policies.text import digest

_WIDTH = {"nobody": 0, "person": 1, "channel": 2, "team": 3}
_KEY_CHARACTERS = 16


class Standing(StrEnum):
    """What a boundary means. Only an open one lets anything be read."""

    OPEN = "open"
    DISCONNECTED = "disconnected"
    EXCLUDED = "excluded"
    ERASED = "erased"


@dataclass(frozen=True, slots=True)
class Boundary:
    """A place that a person connected or left out. `seq` orders their decisions."""

    standing: Standing
    audience: Audience
    seq: int
    connection_id: int | None = None
    claimed: bool = False
    """An export turned out to hold the place, so no person chose it by name."""
    scheduled: bool = False
    project: str | None = None
    since: date | None = None


@dataclass(frozen=True, slots=True)
class Placement:
    """The boundary that decides about a source, and the project and earliest date that apply."""

    holder: Boundary
    project: str | None = None
    since: date | None = None
    synced: bool = False
    """Whether a connection reads it on a schedule."""

    @property
    def readable(self) -> bool:
        return self.holder.standing is Standing.OPEN


def place_key(ref: str) -> str:
    """How a place is stored. A boundary outlives an erasure, so it must not hold a name."""
    return digest(ref)[:_KEY_CHARACTERS]


def folders_of(ref: str) -> list[str]:
    """The refs of the folders above a ref that is a path, outermost first."""
    parsed = Ref.parse(ref)
    steps = parsed.path.split("/")
    return [str(Ref(parsed.service, "/".join(steps[:n]) or "/")) for n in range(1, len(steps))]


def narrower(first: Audience, second: Audience) -> Audience:
    """A person is narrower than a channel, and a channel than the team. A tie goes to the first."""
    return min(first, second, key=lambda audience: _WIDTH[audience.scope])


def widens(old: Boundary, new: Boundary) -> bool:
    """Whether a source that passes from one holder to another could gain a reader."""
    if old.standing is Standing.EXCLUDED and new.standing is not Standing.EXCLUDED:
        return True
    return narrower(old.audience, new.audience) != new.audience


def decide(layers: Iterable[Sequence[Boundary]]) -> Placement | None:
    """Place a source, given the boundaries around each of its places from the outermost in.

    The narrowest audience wins, and between two channels or two people the innermost does.
    """
    around = [(depth, each) for depth, layer in enumerate(layers) for each in layer]
    around.sort(key=lambda pair: (-pair[0], pair[1].seq))
    opened = [pair for pair in around if pair[1].standing is Standing.OPEN]
    closed = [pair for pair in around if pair[1].standing is not Standing.OPEN]
    if not opened:
        return _shut_by(closed, closed) if closed else None
    audience = min(opened, key=_precedence)[1].audience
    rivals = [pair for pair in opened if pair[1].audience == audience]
    holders = [pair[1] for pair in rivals if not any(keeps_out(shut, pair) for shut in closed)]
    if not holders:
        blocking = [shut for shut in closed if any(keeps_out(shut, pair) for pair in rivals)]
        # What was left out or erased is dropped, whereas what was disconnected is only hidden.
        dropped = [shut for shut in blocking if shut[1].standing is not Standing.DISCONNECTED]
        return _shut_by(dropped or blocking, closed)
    named = [each.project for _, each in (*opened, *closed) if each.project]
    dates = [each.since for _, each in opened]
    return Placement(
        next((each for each in holders if each.scheduled), holders[0]),
        project=named[0] if named else None,
        since=min(filter(None, dates)) if all(dates) else None,
        synced=any(each.scheduled for _, each in opened),
    )


def keeps_out(closed: tuple[int, Boundary], opened: tuple[int, Boundary]) -> bool:
    """Whether a closed boundary keeps its sources from an open one. Each comes with its depth."""
    (closed_depth, shut), (open_depth, reader) = closed, opened
    later, inside = reader.seq > shut.seq, open_depth >= closed_depth
    unaware = reader.claimed and not shut.claimed and reader.audience == TEAM
    if inside and later and not unaware:
        return False  # A person connected this very place, or a part of it, since then.
    if shut.standing is Standing.EXCLUDED and (unaware or not inside):
        return True
    if not inside and shut.standing is Standing.ERASED and not later:
        return True
    return min(closed, opened, key=_precedence)[1].audience != reader.audience


def _shut_by(
    blocking: Sequence[tuple[int, Boundary]], closed: Sequence[tuple[int, Boundary]]
) -> Placement:
    """What was read again since an erasure is only hidden when it is disconnected."""
    depth, shut = min(blocking, key=_precedence)
    since = [
        (at, each)
        for at, each in closed
        if each.standing is Standing.DISCONNECTED and at >= depth and each.seq > shut.seq
    ]
    if shut.standing is Standing.ERASED and since:
        _, shut = min(since, key=_precedence)
    return Placement(shut)


def _precedence(pair: tuple[int, Boundary]) -> tuple[int, int, int]:
    depth, boundary = pair
    return _WIDTH[boundary.audience.scope], -depth, boundary.seq
