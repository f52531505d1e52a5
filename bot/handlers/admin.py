"""Connecting channels, muting, tokens, status and help."""

import difflib
import re

from bot import intents
from bot.blocks import notices
from bot.blocks.elements import Rendered, notice
from bot.cards import announce
from bot.context import Bot
from bot.requests import Request, Surface
from brain.evidence import channels, connections
from brain.evidence.llm_reading import cost
from brain.organize.manage import checked_name
from brain.people import mutes, tokens
from brain.status import status
from connectors.slack.channels import describe
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor, Privacy, audience_in
from policies.connectors import CONNECTORS, SLACK
from policies.errors import RefusedError

_NAMED = re.compile(r"\s*(?:<#(\w+)(?:\|[^<>]*)?>)?(.*)", re.S)
_ADDRESS = re.compile(r"://|\.\w+/|(?:^|\s)(?:[~.]*/\w|\w:\\)|[0-9a-f-]{32}", re.I)
_NOT_A_NAME = re.compile(r"(?:^|\s)(?:[#@—]|--)\w|^(?:help|here|this channel|all)$", re.I)
_PROJECT_CHARACTERS = 80


def connect(bot: Bot, request: Request[intents.Connect], actor: Actor) -> Rendered | None:
    channel, rest = _channel(bot, request, actor)
    project = _project_named(rest)
    stored = connections.connect(bot.brain, describe(bot.api, channel, project), actor)
    announce.redraw_welcome(bot, channel)
    receipt = notices.connected(stored.connection, cost.rate(bot.brain))
    return None if request.surface is Surface.CARD else receipt


def disconnect(bot: Bot, request: Request[intents.Disconnect], actor: Actor) -> Rendered:
    channel, rest = _target(request.text, request.channel)
    if rest.strip():
        raise RefusedError("Type this in the channel, or pick the channel after the command.")
    if not channels.disconnect(bot.brain, channel, actor):
        return notice("I am not reading that channel.")
    announce.redraw_welcome(bot, channel)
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
    cards = "" if here else ", or make cards from your words"
    promise = f"I will not ask {whom} about remembering things{cards}."
    return notice(f"{promise} {again} takes that back.")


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


def _project_named(mrkdwn: str) -> str | None:
    """What follows `connect` is a project's name, unless it looks like something to connect."""
    text = " ".join(plain_text(mrkdwn).split())
    service = next((c for c in CONNECTORS if c.name == text.partition(" ")[0].lower()), None)
    if (service and service is not SLACK) or _ADDRESS.search(text):
        command = f"sayso connect {service.name}" if service else "sayso connect"
        raise RefusedError(
            "/sayso connect reads only a Slack channel, so nothing changed. An admin connects "
            f"Notion or Productive in my Home tab, and your operator anything with `{command}`."
        )
    if service or _NOT_A_NAME.search(text) or len(text) > _PROJECT_CHARACTERS:
        raise RefusedError("Type this in the channel itself, with at most a short project name.")
    return checked_name(text) if text else None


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
