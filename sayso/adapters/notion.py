"""Notion, read with an integration's token."""

from contextlib import ExitStack

from connectors.notion import NotionApi, NotionReader, describe
from connectors.notion.outline import find_part, outline
from connectors.retry import Retry
from policies.reader import Connection, ConnectionPart, Outline, Reader
from sayso.adapters.base import Adapter, ConnectRequest
from sayso.settings import Settings


class NotionAdapter(Adapter):
    def __init__(self, settings: Settings, retry: Retry, clients: ExitStack) -> None:
        token = settings.require("notion_token", "read Notion")
        self._api = clients.enter_context(NotionApi(token, settings.notion_api_url, retry))

    def describe(self, request: ConnectRequest) -> Connection:
        return describe(self._api, request.target, request.require_audience(), request.project)

    def reader(self, connection: Connection) -> Reader:
        return NotionReader(self._api, connection)

    def outline(self, connection: Connection) -> Outline:
        return outline(self._api, connection)

    def part(self, connection: Connection, given: str) -> ConnectionPart:
        return find_part(self._api, connection, given)

    def check(self) -> None:
        self._api.get("users/me")


ADAPTER: type[Adapter] = NotionAdapter
