"""The contract between a connector's reader and the ingestion that stores what it yields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from policies.evidence import Source
from policies.labels import Audience, Intake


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


ReaderItem = Source | Gone | Checkpoint | Failed | Skipped | Omitted | Progress | Connection
"""A reader yields a `Connection` to report a channel's present name and audience."""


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
