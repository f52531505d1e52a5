"""What each connector provides, so that any surface can connect, read and check it."""

from abc import ABC, abstractmethod
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import date

from connectors.retry import Retry
from policies.errors import SaysoError
from policies.labels import Audience
from policies.reader import Connection, ConnectionPart, Outline, Reader
from sayso.settings import Settings


@dataclass(frozen=True, slots=True)
class ConnectRequest:
    """What a person asks to connect, before the service has been asked about it."""

    target: str
    audience: Audience | None = None
    """None for a connector that `knows_audience`."""
    project: str | None = None
    since: date | None = None
    exclude: tuple[str, ...] = ()
    """Parts to leave out, as `Adapter.part` takes them."""
    extras: tuple[str, ...] = ()

    def require_audience(self) -> Audience:
        if self.audience is None:
            raise SaysoError("Say who may read this: the team, a channel or a person.")
        return self.audience


class Adapter(ABC):
    """A connector with its credentials. Making one raises `AccessError` if a setting is missing."""

    @abstractmethod
    def __init__(self, settings: Settings, retry: Retry, clients: ExitStack) -> None:
        """Enter each client on `clients`, which closes it when the caller has finished."""

    @abstractmethod
    def describe(self, request: ConnectRequest) -> Connection:
        """The connection that a request means, once it is known to be readable. Stores nothing."""

    @abstractmethod
    def reader(self, connection: Connection) -> Reader:
        """The reader for a connection, which need not have been stored."""

    def resolve(self, request: ConnectRequest) -> Connection:
        """The connection to authorise: as described, with the request's date and exclusions."""
        connection = replace(self.describe(request), since=request.since, extras=request.extras)
        excluded = tuple(self.part(connection, each) for each in request.exclude)
        return replace(connection, excluded=excluded)

    def outline(self, connection: Connection) -> Outline:
        """What it would read, less what it skips. A connector that `has_parts` needs this."""
        return Outline()

    def part(self, connection: Connection, given: str) -> ConnectionPart:
        """The part that a person means by its name or its ref's path."""
        raise SaysoError("This connector has no parts to leave out.")

    def check(self) -> None:
        """Raise if the service refuses the token. A connector with a `token_setting` needs this."""
        raise NotImplementedError
