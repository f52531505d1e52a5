"""Productive, read with a token for one organisation."""

from contextlib import ExitStack

from connectors.productive import ProductiveApi, ProductiveReader, describe
from connectors.productive.outline import find_part, outline
from connectors.retry import Retry
from policies.reader import Connection, ConnectionPart, Outline, Reader
from sayso.adapters.base import Adapter, ConnectRequest
from sayso.settings import Settings


class ProductiveAdapter(Adapter):
    def __init__(self, settings: Settings, retry: Retry, clients: ExitStack) -> None:
        token = settings.require("productive_token", "read Productive")
        organisation = settings.require("productive_org_id", "read Productive")
        api = ProductiveApi(token, organisation, settings.productive_api_url, retry)
        self._api = clients.enter_context(api)
        self._doc_url = settings.productive_doc_url

    def describe(self, request: ConnectRequest) -> Connection:
        return describe(self._api, request.target, request.require_audience(), request.project)

    def reader(self, connection: Connection) -> Reader:
        return ProductiveReader(self._api, connection, doc_url=self._doc_url)

    def outline(self, connection: Connection) -> Outline:
        return outline(self._api, connection)

    def part(self, connection: Connection, given: str) -> ConnectionPart:
        return find_part(self._api, connection, given)

    def check(self) -> None:
        self._api.check()


ADAPTER: type[Adapter] = ProductiveAdapter
