"""Connecting channels, muting, tokens, status and help."""

import difflib
import re

from bot import intents
from bot.blocks import notices
from bot.blocks.elements import Rendered, notice
from bot.cards import announce, outbox
from bot.context import Bot
from bot.requests import Request, Surface
from brain.cards import lookup
from brain.evidence import channels, connections
from brain.people import mutes, tokens
from brain.status import status
from connectors.slack.channels import describe
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor, Privacy, audience_in
from policies.errors import RefusedError

_NAMED = re.compile(r"\s*(?:<#(\w+)(?:\|[^<>]*)?>)?(.*)", re.S)
_PROJECT_CHARACTERS = 80


def connect(bot: Bot, request: Request[intents.Connect], actor: Actor) -> Rendered | None:
    channel, rest = _channel(bot, request, actor)
    project = " ".join(plain_text(rest).split())
    if project.startswith("#") or len(project) > _PROJECT_CHARACTERS:
        raise RefusedError("Type this in the channel itself, with at most a short project name.")
    stored = connections.connect(bot.brain, describe(bot.api, channel, project or None), actor)
    _redraw_welcome(bot, channel)
    return None if request.surface is Surface.CARD else notices.connected(stored.connection)


def disconnect(bot: Bot, request: Request[intents.Disconnect], actor: Actor) -> Rendered:
    channel, rest = _target(request.text, request.channel)
    if rest.strip():
        raise RefusedError("Type this in the channel, or pick the channel after the command.")
    if not channels.disconnect(bot.brain, channel, actor):
        return notice("I am not reading that channel.")
    _redraw_welcome(bot, channel)
    return notice(
        f"I have stopped reading <#{channel}>, and what I read there is hidden. "
        "Notes that people approved stay."
    )


def show_status(bot: Bot, request: Request[intents.ShowStatus], actor: Actor) -> Rendered:
    return notices.status(status(bot.brain, actor.clearance))


def mute(bot: Bot, request: Request[intents.Mute | intents.Unmute], actor: Actor) -> Rendered:
    """Stop or allow "Want me to remember that?", for the asker or for this channel."""
    muted, scope = isinstance(request.intent, intents.Mute), request.text.strip().lower()
    here = scope in ("channel", "here", "this channel")
    if not here and scope not in ("", "me"):
        word = request.intent.word
        raise RefusedError(f"Use /sayso {word} for yourself, or /sayso {word} channel.")
    mutes.set_muted(bot.brain.db, request.channel if here else actor.id, muted)
    whom = "anyone in this channel" if here else "you"
    if not muted:
        return notice(f"I may ask {whom} again when something sounds worth remembering.")
    again = f"`/sayso unmute{' channel' * here}`"
    return notice(f"I will not ask {whom} about remembering things. {again} takes that back.")


def token(bot: Bot, request: Request[intents.Token], actor: Actor) -> Rendered:
    match request.text.strip().lower():
        case "":
            return notices.token(tokens.issue(bot.brain.db, actor.id), bot.options.mcp_url)
        case "revoke":
            had = tokens.revoke(bot.brain.db, actor.id)
            return notice("Your token no longer works." if had else "You have no token.")
    raise RefusedError("Use /sayso token for a new token, or /sayso token revoke.")


def guide(bot: Bot, request: Request[intents.Help], actor: Actor) -> Rendered:
    """Help or, for a word that is no subcommand, the one that was probably meant."""
    if not (word := request.intent.unknown):
        return notices.guide()
    nearest = difflib.get_close_matches(word, intents.SUBCOMMANDS, n=1)
    return notices.unknown_command(word, nearest[0] if nearest else None)


def _target(text: str, default: str) -> tuple[str, str]:
    """The channel that the text begins with, or else the default, and the rest of the text."""
    named = _NAMED.fullmatch(text)
    assert named, "The pattern matches any text."
    return named[1] or default, named[2]


def _channel(bot: Bot, request: Request[intents.Connect], actor: Actor) -> tuple[str, str]:
    """To someone outside it, a private channel looks like none at all."""
    channel, rest = _target(request.text, request.intent.channel or request.channel)
    conversation = bot.conversation(channel)
    inside = actor.clearance.allows(audience_in(conversation, actor.id))
    if conversation.privacy is Privacy.DIRECT or not inside:
        raise RefusedError(
            "I never read direct messages, and I see a private channel only after /invite @Sayso."
        )
    return channel, rest


def _redraw_welcome(bot: Bot, channel: str) -> None:
    if card := lookup.by_key(bot.brain, announce.welcome_key(channel)):
        outbox.show(bot, card)
