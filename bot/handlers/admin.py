"""Connecting channels, muting, tokens, status and help."""

import difflib
import re

from bot.blocks import notices
from bot.blocks.elements import Rendered, notice
from bot.cards import outbox, prompt
from bot.context import Bot
from bot.handlers import message_events
from bot.requests import SUBCOMMANDS, Intent, Request, Surface
from brain import cards
from brain.evidence import connections
from brain.people import tokens
from brain.status import status
from connectors.slack.channels import describe
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor, Privacy, audience_in
from policies.errors import RefusedError

_NAMED = re.compile(r"\s*(?:<#(\w+)(?:\|[^<>]*)?>)?(.*)", re.S)
_PROJECT_CHARACTERS = 80


def connect(bot: Bot, ask: Request, actor: Actor) -> Rendered | None:
    channel, rest = _channel(bot, ask, actor)
    project = " ".join(plain_text(rest).split())
    if project.startswith("#") or len(project) > _PROJECT_CHARACTERS:
        raise RefusedError("Type this in the channel itself, with at most a short project name.")
    stored = connections.connect(bot.brain, describe(bot.api, channel, project or None), actor)
    _redraw_welcome(bot, channel)
    return None if ask.surface is Surface.CARD else notices.connected(stored.connection)


def disconnect(bot: Bot, ask: Request, actor: Actor) -> Rendered:
    channel, rest = _target(ask)
    if rest.strip():
        raise RefusedError("Type this in the channel, or pick the channel after the command.")
    with bot.brain.db.read() as tx:
        stored = message_events.connected(tx, channel)
    if not stored or not actor.clearance.allows(stored.connection.audience):
        return notice("I am not reading that channel.")
    connections.disconnect(bot.brain, stored.id, actor)
    _redraw_welcome(bot, channel)
    return notice(
        f"I have stopped reading <#{channel}>, and what I read there is hidden. "
        "Notes that people approved stay."
    )


def show_status(bot: Bot, ask: Request, actor: Actor) -> Rendered:
    return notices.status(status(bot.brain, actor.clearance))


def mute(bot: Bot, ask: Request, actor: Actor) -> Rendered:
    """Stop or allow "Want me to remember that?", for the asker or for this channel."""
    muted, scope = ask.verb is Intent.MUTE, ask.text.strip().lower()
    here = scope in ("channel", "here", "this channel")
    if not here and scope not in ("", "me"):
        raise RefusedError(f"Use /sayso {ask.verb} for yourself, or /sayso {ask.verb} channel.")
    with bot.brain.db.write() as tx:
        prompt.mute(tx, ask.channel if here else actor.id, muted)
    whom = "anyone in this channel" if here else "you"
    if not muted:
        return notice(f"I may ask {whom} again when something sounds worth remembering.")
    again = f"`/sayso unmute{' channel' * here}`"
    return notice(f"I will not ask {whom} about remembering things. {again} takes that back.")


def token(bot: Bot, ask: Request, actor: Actor) -> Rendered:
    match ask.text.strip().lower():
        case "":
            return notices.token(tokens.issue(bot.brain.db, actor.id), bot.options.mcp_url)
        case "revoke":
            had = tokens.revoke(bot.brain.db, actor.id)
            return notice("Your token no longer works." if had else "You have no token.")
    raise RefusedError("Use /sayso token for a new token, or /sayso token revoke.")


def guide(bot: Bot, ask: Request, actor: Actor) -> Rendered:
    """Help or, for a word that is no subcommand, the one that was probably meant."""
    if not (word := ask.args.get("unknown")):
        return notices.guide()
    nearest = difflib.get_close_matches(word, SUBCOMMANDS, n=1)
    return notices.unknown_command(word, nearest[0] if nearest else None)


def _target(ask: Request) -> tuple[str, str]:
    """The channel that was named, or else the one asked in, and the rest of the text."""
    named = _NAMED.fullmatch(ask.text)
    assert named, "The pattern matches any text."
    return named[1] or ask.args.get("channel") or ask.channel, named[2]


def _channel(bot: Bot, ask: Request, actor: Actor) -> tuple[str, str]:
    """To someone outside it, a private channel looks like none at all."""
    channel, rest = _target(ask)
    conversation = bot.conversation(channel)
    inside = actor.clearance.allows(audience_in(conversation, actor.id))
    if conversation.privacy is Privacy.DIRECT or not inside:
        raise RefusedError(
            "I never read direct messages, and I see a private channel only after /invite @Sayso."
        )
    return channel, rest


def _redraw_welcome(bot: Bot, channel: str) -> None:
    with bot.brain.db.read() as tx:
        card = cards.find(tx, f"welcome:{channel}")
    if card:
        outbox.show(bot, card)
