"""A folder on this machine."""

from contextlib import ExitStack

from connectors.files import FolderReader, folder_feed
from connectors.files.outline import find_part, outline
from connectors.retry import Retry
from policies.reader import Connection, ConnectionPart, Outline, Reader
from sayso.adapters.base import Adapter, ConnectRequest
from sayso.settings import Settings


class FolderAdapter(Adapter):
    def __init__(self, settings: Settings, retry: Retry, clients: ExitStack) -> None:
        """A folder needs no credentials and no client."""

    def describe(self, request: ConnectRequest) -> Connection:
        return folder_feed(request.target, request.require_audience(), request.project).connection

    def reader(self, connection: Connection) -> Reader:
        return FolderReader(connection)

    def outline(self, connection: Connection) -> Outline:
        return outline(connection)

    def part(self, connection: Connection, given: str) -> ConnectionPart:
        return find_part(connection, given)


ADAPTER: type[Adapter] = FolderAdapter
