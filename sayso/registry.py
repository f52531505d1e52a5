"""The scheduled connectors. A new one is a reader and a line in `READERS`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from connectors.files import FolderReader
from connectors.notion import NotionApi, NotionReader
from connectors.productive import ProductiveApi, ProductiveReader
from connectors.retry import Retry
from connectors.slack.directory import SlackDirectory
from connectors.slack.reader import ChannelReader
from policies.reading import Connection, Reader, Reading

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


def _slack(services: Services, connection: Connection, retry: Retry) -> Reader:
    api = services.slack_api(retry)
    return ChannelReader(api, SlackDirectory(api), connection.target, connection.project)


def _productive(services: Services, connection: Connection, retry: Retry) -> Reader:
    doc_url = services.settings.productive_doc_url
    return ProductiveReader(productive_api(services, retry), connection, doc_url=doc_url)


READERS: Mapping[str, Callable[[Services, Connection, Retry], Reader]] = {
    "slack": _slack,
    "notion": lambda services, it, retry: NotionReader(notion_api(services, retry), it),
    "productive": _productive,
    "folder": lambda services, it, retry: FolderReader(it),
}


@dataclass(frozen=True)
class Registered:
    """A connection's reader, made when the run starts so that a missing token fails that run."""

    services: Services
    connection: Connection
    retry: Retry

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[Reading]:
        make = READERS[self.connection.connector]
        return make(self.services, self.connection, self.retry).read(checkpoint, known)
