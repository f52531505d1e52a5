"""Bolt listeners. Each stores what arrived, redacted, and only then acknowledges it."""

import re
from collections.abc import Callable
from typing import Any

from slack_bolt import Ack, App

from bot.context import Bot
from bot.listeners import events, interactions, views
from connectors.slack.workspace import Record

_ANY = re.compile("")


def register(app: App, bot: Bot) -> None:
    """Listen for everything: Slack sends again whatever goes unacknowledged."""

    def acked(listener: Callable[[Bot, Record], Any]) -> Callable[..., None]:
        def listen(ack: Ack, body: Record) -> None:
            ack(**listener(bot, body) or {})

        return listen

    app.event(_ANY)(acked(events.on_event))
    app.command(_ANY)(acked(interactions.on_command))
    app.action(_ANY)(acked(interactions.on_click))
    app.shortcut(_ANY)(acked(views.on_shortcut))
    app.view(_ANY)(acked(views.on_submit))
