"""Slack's channels, read with the bot's token."""

from contextlib import ExitStack

from connectors.retry import Retry
from connectors.slack.api import SlackApi
from connectors.slack.channels import describe
from connectors.slack.directory import SlackDirectory
from connectors.slack.reader import ChannelReader
from policies.reader import Connection, Pacer, Reader
from sayso.adapters.base import Adapter, ConnectRequest
from sayso.settings import Settings


def interactive_api(settings: Settings, pacer: Pacer) -> SlackApi:
    """A client for work that a person is waiting on, so it gives up sooner than a reader does."""
    return _api(settings, Retry(pacer, attempts=3, backoff=0.1, patience=1))


def _api(settings: Settings, retry: Retry) -> SlackApi:
    token = settings.require("slack_bot_token", "reach Slack")
    return SlackApi(token, settings.slack_api_url, retry)


class SlackAdapter(Adapter):
    def __init__(self, settings: Settings, retry: Retry, clients: ExitStack) -> None:
        self._api = _api(settings, retry)
        self._interactive_api = interactive_api(settings, retry.pacer)

    def describe(self, request: ConnectRequest) -> Connection:
        return describe(self._interactive_api, request.target.strip(), request.project)

    def reader(self, connection: Connection) -> Reader:
        directory = SlackDirectory(self._api)
        return ChannelReader(
            self._api, directory, connection.target, connection.project, since=connection.since
        )


ADAPTER: type[Adapter] = SlackAdapter
