"""Opens a connector by its name, loading only that connector's code."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from connectors.retry import Retry
from policies.connectors import CONNECTORS, SLACK, Connector
from policies.errors import SaysoError
from policies.labels import Audience
from policies.reader import Connection, ConnectionPart, Outline, ReaderItem
from sayso.adapters.base import Adapter, ConnectRequest
from sayso.settings import Settings


def adapter_class(name: str) -> type[Adapter]:
    if all(connector.name != name for connector in CONNECTORS):
        raise SaysoError(f"This version of Sayso has no connector called {name}.")
    found: type[Adapter] = import_module(f"sayso.adapters.{name}").ADAPTER
    return found


@contextmanager
def open_adapter(name: str, settings: Settings, retry: Retry) -> Iterator[Adapter]:
    """A connector that is ready to use. Its clients are closed when the block ends."""
    with ExitStack() as clients:
        yield adapter_class(name)(settings, retry, clients)


@dataclass(frozen=True)
class AdapterCatalog:
    """The bot's way to the services, which keeps their tokens in the settings."""

    settings: Settings
    retry: Retry

    @property
    def available(self) -> list[Connector]:
        tokens = ((each, each.token_setting) for each in CONNECTORS)
        return [SLACK, *(each for each, name in tokens if name and getattr(self.settings, name))]

    def describe(self, connector: Connector, target: str, audience: Audience | None) -> Connection:
        with open_adapter(connector.name, self.settings, self.retry) as adapter:
            return adapter.describe(ConnectRequest(target, audience))

    def outline(self, connection: Connection) -> Outline:
        with open_adapter(connection.connector, self.settings, self.retry) as adapter:
            return adapter.outline(connection)

    def part(self, connection: Connection, given: str) -> ConnectionPart:
        with open_adapter(connection.connector, self.settings, self.retry) as adapter:
            return adapter.part(connection, given)


@dataclass(frozen=True)
class LazyReader:
    """Opens a connection's reader when a run starts, so that a missing token fails that run."""

    connection: Connection
    settings: Settings
    retry: Retry

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        with open_adapter(self.connection.connector, self.settings, self.retry) as adapter:
            yield from adapter.reader(self.connection).read(checkpoint, known)
