"""The contract between a connector's reader and the ingestion that stores what it yields."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Protocol

from policies.evidence import Source
from policies.labels import Audience, Intake
from policies.overlap import place_key

FOLDER_KIND = "/"


@dataclass(frozen=True, slots=True)
class ConnectionPart:
    """A folder, file, page or project in a connection, which a person may leave out."""

    ref: str
    name: str
    """Its path from the connection's root."""
    aliases: tuple[str, ...] = ()
    depth: int = field(default=1, compare=False)

    def is_same(self, other: "ConnectionPart") -> bool:
        """Whether two parts are one, perhaps under an earlier name."""
        return not {self.ref, *self.aliases}.isdisjoint({other.ref, *other.aliases})


@dataclass(frozen=True, slots=True)
class Outline:
    """The parts that a connection would read, each after the one that holds it."""

    parts: Sequence[ConnectionPart] = ()
    complete: bool = True
    """False if the listing was cut short, so that more may be read than it shows."""

    def shallowest(self, limit: int | None) -> list[ConnectionPart]:
        """The parts to list. If there are too many, the deepest are the ones to go."""
        kept = set(sorted(self.parts, key=lambda part: part.depth)[:limit])
        return [part for part in self.parts if part in kept]


@dataclass(frozen=True, slots=True)
class Connection:
    """Something a person authorised Sayso to read. `connector` and `target` identify it."""

    connector: str
    target: str
    name: str
    audience: Audience
    project: str | None = None
    channel: str | None = None
    """The Slack channel whose privacy its audience follows."""
    since: date | None = None
    """What last changed before this day is not read."""
    excluded: tuple[ConnectionPart, ...] = ()
    extras: tuple[str, ...] = ()
    """Those of its connector's `extras` that it opted in to."""
    aliases: tuple[str, ...] = field(default=(), compare=False)
    """Other refs of its target, by which it is still known after a rename."""
    around: str | None = field(default=None, compare=False)
    """The outermost connected folder that holds this one. The store fills this in for a reader."""
    closed: frozenset[str] = field(default=frozenset(), compare=False)
    """The keys of the places that are not its to read. The store fills this in for a reader."""

    def skips(self, *refs: str) -> bool:
        """Whether its reader passes over a place below its root, given each ref that it has."""
        left_out = any(ref in (part.ref, *part.aliases) for part in self.excluded for ref in refs)
        return left_out or (bool(self.closed) and not self.closed.isdisjoint(map(place_key, refs)))


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """Where to resume, as JSON. It is committed together with everything yielded before it."""

    state: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Gone:
    """A source confirmed deleted, unshared or made private. Absence from a listing is not proof."""

    ref: str
    as_of: datetime


@dataclass(frozen=True, slots=True)
class Moved:
    """A place that the reader skips was found within these, and so is all that is stored of it."""

    ref: str
    within: Sequence[str]


@dataclass(frozen=True, slots=True)
class Aliases:
    """These refs name one file, so what a person decided about one of them holds for all."""

    refs: Sequence[str]


@dataclass(frozen=True, slots=True)
class Entry:
    """A file or folder, by its ref and then its alias if it has one."""

    refs: tuple[str, ...]
    within: tuple[str, ...]
    kind: str
    """What a rename would leave as it is: a file's extension, or `FOLDER_KIND`."""


@dataclass(frozen=True, slots=True)
class Survey:
    """A folder and then all in it, even what is left out. Each entry follows its own folder."""

    entries: Sequence[Entry]


@dataclass(frozen=True, slots=True)
class Seen:
    """Pages that are not read, each as the refs from the top down to its own."""

    paths: Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class Failed:
    """An item that could not be read. What is stored of it stays, and the run goes on."""

    item: str
    reason: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """An item passed over on purpose that the operator should hear of by name."""

    item: str
    reason: str


@dataclass(frozen=True, slots=True)
class Omitted:
    """Things left out that belong to no source and are only counted, such as direct messages."""

    what: str
    count: int = 1


@dataclass(frozen=True, slots=True)
class Progress:
    """How far a reader has come, in units of its own."""

    done: int
    total: int | None = None


ReaderItem = (
    Source
    | Gone
    | Moved
    | Aliases
    | Survey
    | Seen
    | Checkpoint
    | Failed
    | Skipped
    | Omitted
    | Progress
    | Connection
)
"""A reader yields a `Connection` to report a channel's name and audience, or a folder's aliases."""


class Reader(Protocol):
    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        """Yield what changed since `checkpoint`, which is empty the first time.

        `known` maps the ref of each stored source to its stamp. Ingestion may stop after any
        item and start again from the last checkpoint. Raise `AccessError` or `UnavailableError`
        when the whole connection cannot be read, and yield `Failed` when one item cannot.
        """
        ...


@dataclass(frozen=True, slots=True)
class Feed:
    """A connection, the reader for it, and the intake that the trusted caller declares."""

    connection: Connection
    reader: Reader
    intake: Intake = Intake.EXTERNAL


class Pacer(Protocol):
    """Remembers when a service asked us to wait, for everyone who shares its rate limit."""

    def pause(self, key: str, seconds: float) -> None: ...

    def remaining(self, key: str) -> float: ...
