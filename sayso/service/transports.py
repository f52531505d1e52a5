"""How requests reach a process: Socket Mode or signed HTTP, `/healthz` and `/mcp`."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

import uvicorn
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient
from starlette.applications import Starlette

from bot.app import build_app
from connectors.retry import TIMEOUT_SECONDS
from connectors.slack.api import SlackApi
from policies.errors import AccessError, SaysoError, UnavailableError
from sayso.service.web import web_app
from sayso.settings import Settings, reveal
from sayso.wiring import Services

_CLOSING_SECONDS = 3  # Slack gives up on a request after this long, so waiting longer is useless.
_log = logging.getLogger(__name__)


class Transport:
    """Receives requests. Creating it checks the settings and binds the port, to fail early."""

    def __init__(self, services: Services, host: str) -> None:
        self._services = services
        check_credentials(services.settings)
        self._listener = _listen(host, services.settings.port)
        name = f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{self._listener.getsockname()[1]}"

    @contextmanager
    def open(self) -> Iterator[None]:
        """Take traffic for the length of the block. An app token means Socket Mode."""
        services, settings = self._services, self._services.settings
        assert services.bot is not None
        bolt = build_app(services.bot, reveal(settings.slack_signing_secret))
        with ExitStack() as stack:
            if settings.slack_app_token:
                handler = stack.enter_context(_socket_mode(bolt, settings))
                app = web_app(services, connected=handler.client.is_connected)
            else:
                app = web_app(services, bolt=bolt)
            stack.enter_context(_serving(app, self._listener))
            _log.info("Listening at %s.", self.url)
            yield

    def close(self) -> None:
        self._listener.close()


def check_credentials(settings: Settings) -> None:
    """Raise unless the settings give Slack a way to reach the bot."""
    settings.require("slack_bot_token", "run the bot")
    if not settings.slack_app_token and not settings.slack_signing_secret:
        raise AccessError(
            "Slack has no way in. Set SLACK_APP_TOKEN in .env for Socket Mode, "
            "or SLACK_SIGNING_SECRET to take requests at /slack/events."
        )


def socket_address(settings: Settings) -> str:
    """Ask Slack where to connect, which also proves the app token."""
    token = settings.require("slack_app_token", "use Socket Mode")
    try:
        api = SlackApi(token, settings.slack_api_url)
        return str(api.call("apps.connections.open", app_token=token)["url"])
    except AccessError:
        raise AccessError(
            "Slack does not accept SLACK_APP_TOKEN. On the app's Basic Information page, "
            "make an app-level token with the scope connections:write."
        ) from None


@contextmanager
def _socket_mode(bolt: App, settings: Settings) -> Iterator[SocketModeHandler]:
    address = socket_address(settings)
    client = WebClient(base_url=settings.slack_api_url.rstrip("/") + "/", timeout=TIMEOUT_SECONDS)
    handler = SocketModeHandler(bolt, reveal(settings.slack_app_token), web_client=client)
    with closing(handler):
        # The SDK takes HTTPS_PROXY but ignores NO_PROXY.
        client.proxy = None
        if proxy_bypass(urlsplit(address).netloc):
            handler.client.proxy = None
        handler.client.wss_uri = address
        handler.client.connect()
        if not handler.client.is_connected():
            raise UnavailableError("Cannot open a WebSocket to Slack. Check the network.")
        yield handler


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown address"
        raise SaysoError(
            f"Cannot listen on {host}:{port}. {reason}. Choose another PORT or --host."
        ) from None
    # Accepted sockets inherit this. Without it, a reply sent in two parts waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _serving(app: Starlette, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        app, log_config=None, access_log=False, timeout_graceful_shutdown=_CLOSING_SECONDS
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    thread.start()
    while not server.started:
        if not thread.is_alive():
            raise SaysoError("The web server did not start. The log says why.")
        time.sleep(0.01)
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(_CLOSING_SECONDS + 1)
