"""The scheduled connectors. A new one is a reader and a line in `READERS`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from connectors.files import FolderReader
from connectors.notion import NotionApi, NotionReader
from connectors.productive import ProductiveApi, ProductiveReader
from connectors.retry import Retry
from connectors.slack.directory import SlackDirectory
from connectors.slack.reader import ChannelReader
from policies.reader import Connection, Reader, ReaderItem

if TYPE_CHECKING:
    from sayso.wiring import Services


def notion_api(services: Services, retry: Retry) -> NotionApi:
    token = services.settings.require("notion_token", "read Notion")
    return NotionApi(token, services.settings.notion_api_url, retry)


def productive_api(services: Services, retry: Retry) -> ProductiveApi:
    settings = services.settings
    token = settings.require("productive_token", "read Productive")
    organisation = settings.require("productive_org_id", "read Productive")
    return ProductiveApi(token, organisation, settings.productive_api_url, retry)


@dataclass(frozen=True)
class Registered:
    """A connection's reader, made when the run starts so that a missing token fails that run."""

    services: Services
    connection: Connection
    retry: Retry

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        with ExitStack() as clients:
            yield from READERS[self.connection.connector](self, clients).read(checkpoint, known)


def _slack(run: Registered, _clients: ExitStack) -> Reader:
    api = run.services.slack_api(run.retry)
    return ChannelReader(api, SlackDirectory(api), run.connection.target, run.connection.project)


def _notion(run: Registered, clients: ExitStack) -> Reader:
    return NotionReader(clients.enter_context(notion_api(run.services, run.retry)), run.connection)


def _productive(run: Registered, clients: ExitStack) -> Reader:
    api = clients.enter_context(productive_api(run.services, run.retry))
    return ProductiveReader(api, run.connection, doc_url=run.services.settings.productive_doc_url)


READERS: Mapping[str, Callable[[Registered, ExitStack], Reader]] = {
    "slack": _slack,
    "notion": _notion,
    "productive": _productive,
    "folder": lambda run, _clients: FolderReader(run.connection),
}
"""A client that is entered on the stack is closed when the run ends."""
