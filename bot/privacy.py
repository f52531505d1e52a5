"""Slack sends no reliable word when a channel turns private, so Sayso asks before it shows."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from bot.blocks.kit import Content
from bot.context import Bot
from brain import cards, connections, jobs, marks
from brain.database import Transaction
from policies.access import Privacy
from policies.hits import Hit
from policies.labels import TEAM, Audience
from policies.notes import Note

T = TypeVar("T")


def checked(bot: Bot, build: Callable[[], Content]) -> Content:
    """Build something again until no channel behind it turns out to have become private."""
    return settled(bot, build, lambda content: content.shows)


def settled(bot: Bot, build: Callable[[], T], shows: Callable[[T], Iterable[Note | Hit]]) -> T:
    """Like `checked`, for anything that holds notes or hits."""
    asked: set[str] = set()
    while True:
        built = build()
        fresh = set(public_channels(shows(built))) - asked
        asked |= fresh
        if not sum(follow(bot, channel) for channel in fresh):
            return built


def recheck(bot: Bot, shown: Iterable[Note | Hit]) -> None:
    """Narrow any of these whose channel has turned private. Load them again afterwards."""
    for channel in set(public_channels(shown)):
        follow(bot, channel)


def follow(bot: Bot, channel: str) -> bool:
    """Narrow what came from a channel if it is no longer public, and say whether that is so.

    A private channel without the bot looks like no channel at all. So one that vanishes counts
    as private, unless it was deleted or is known only from an export.
    """
    privacy = bot.conversation(channel).privacy
    with bot.brain.db.read() as tx:
        before = marks.get(tx, _last_seen(channel))
    public = privacy is Privacy.PUBLIC
    if (public and before == privacy) or (privacy is Privacy.DIRECT and not before):
        return False
    with bot.brain.db.write() as tx:
        marks.put(tx, _last_seen(channel), privacy)
        if not public:
            connections.follow_channel(bot.brain, tx, channel, Audience.channel(channel))
        if not public and before != privacy:
            jobs.enqueue(tx, cards.RECHECK)
    return not public


def vanished(tx: Transaction, channel: str) -> None:
    """Slack said that this id is gone, so its absence is no sign of privacy."""
    marks.remove(tx, _last_seen(channel))


def public_channels(shown: Iterable[Note | Hit]) -> Iterator[str]:
    """The channels that must still be public for these to be the whole team's."""
    for item in shown:
        note = item if isinstance(item, Note) else item.note
        if isinstance(item, Hit) and not note and item.labels.audience == TEAM:
            service, _, rest = (item.ref or "").partition(":")
            yield from [rest.partition(":")[0]] if service == "slack" else ()
        if note:
            yield from note.channels if note.labels.audience == TEAM else ()
            yield from (
                c.channel for c in note.citations if c.channel and c.labels.audience == TEAM
            )
            yield from public_channels((*note.conflicts_with, *note.supersedes))


def _last_seen(channel: str) -> str:
    return f"privacy:{channel}"
