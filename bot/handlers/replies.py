"""Answering the person who asked, where only they can read it."""

from contextlib import suppress
from http.client import HTTPException

from slack_sdk.webhook import WebhookClient

from bot.blocks.elements import Rendered
from bot.cards import destinations, home, outbox
from bot.context import Bot
from bot.requests import Intent, Request, Surface
from brain.cards import Card, CardKind
from connectors.retry import TIMEOUT_SECONDS
from connectors.slack.api import SlackAccessError, SlackError
from policies.access import Actor
from policies.errors import UnavailableError

_KEEP_THEIR_ORIGIN = frozenset({Intent.SAYS_WHO, Intent.SOURCE})
"""These open something from a list, which stays."""


def reply(bot: Bot, ask: Request, content: Rendered, *, refused: bool = False) -> None:
    """Show the asker alone. Unless `refused`, it replaces the private reply that was clicked."""
    if ask.surface is Surface.HOME:
        home.publish(bot, ask.person_id, content)
        return
    replacing = ask.surface is Surface.REPLY and not refused and ask.verb not in _KEEP_THEIR_ORIGIN
    if ask.surface is Surface.QUEUE and content.brief:
        actor = Actor.of(bot.person(ask.person_id))
        content, replacing = home.queue(bot, actor).under(content), True
    if ask.response_url and _respond(ask, content, replacing):
        return
    if ask.args.get("direct") and bot.person(ask.person_id).member:
        _by_dm(bot, ask, content)
    else:
        whisper(bot, ask, content)


def whisper(bot: Bot, ask: Request, content: Rendered) -> None:
    """An ephemeral message or, where the bot cannot send one, a DM."""
    try:
        bot.api.send(
            "chat.postEphemeral",
            channel=ask.channel,
            user=ask.person_id,
            thread_ts=ask.thread_ts,
            text=content.text,
            blocks=content.blocks,
        )
    except SlackError as error:
        if not isinstance(error, SlackAccessError) and error.code != "user_not_in_channel":
            raise
        _by_dm(bot, ask, content)


def _by_dm(bot: Bot, ask: Request, content: Rendered) -> None:
    if place := destinations.dm_of(bot, ask.person_id):
        thread_ts = ask.thread_ts if place[0] == ask.channel else None
        outbox.post(bot, Card(f"reply:{ask.id}", CardKind.MESSAGE, *place, thread_ts), content)


def _respond(ask: Request, content: Rendered, replacing: bool) -> bool:
    """A response URL works where the bot is no member, but only for half an hour."""
    client = WebhookClient(ask.response_url or "", TIMEOUT_SECONDS, retry_handlers=[])
    client.proxy = None  # The SDK ignores NO_PROXY. Left alone, urllib honours it.
    body = {"text": content.text, "blocks": content.blocks, **outbox.NO_UNFURLING}
    body |= {"response_type": "ephemeral", "replace_original": replacing}
    with suppress(OSError, HTTPException):
        status = client.send_dict(body | {"thread_ts": ask.thread_ts}).status_code
        if status != 429 and status < 500:
            return status == 200
    raise UnavailableError("Slack did not take a reply.")
