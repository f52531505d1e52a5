"""The Bolt app, for Socket Mode and signed HTTP alike."""

import secrets

from slack_bolt import App
from slack_sdk import WebClient

from bot import listeners
from bot.context import Bot
from brain import redaction


def build_app(bot: Bot, signing_secret: str | None) -> App:
    """An app that acknowledges a request only once its listener has stored it.

    Without a signing secret, no HTTP request passes verification.
    """
    # Both are slow the first time, and Slack waits three seconds for an acknowledgement.
    bot.directory.identity  # noqa: B018
    redaction.warm()
    client = WebClient(bot.api.token, bot.api.base_url, retry_handlers=[])
    client.proxy = None  # The SDK ignores NO_PROXY. Left alone, urllib honours it.
    app = App(
        client=client,
        signing_secret=signing_secret or secrets.token_hex(),
        process_before_response=True,
    )
    listeners.register(app, bot)
    return app
