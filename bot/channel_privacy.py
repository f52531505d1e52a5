"""Slack sends no reliable word when a channel turns private, so Sayso asks before it shows."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from bot.blocks.elements import Rendered
from bot.context import Bot
from brain.evidence import channels
from policies.connectors import SLACK
from policies.labels import TEAM
from policies.notes import Note
from policies.questions import OpenQuestion
from policies.recall.hits import Hit
from policies.refs import Ref

T = TypeVar("T")


def render_checked(bot: Bot, build: Callable[[], Rendered]) -> Rendered:
    """Build something again until no channel behind it turns out to have become private."""
    return build_until_stable(bot, build, lambda content: content.shows)


def build_until_stable(
    bot: Bot, build: Callable[[], T], shows: Callable[[T], Iterable[Note | Hit | OpenQuestion]]
) -> T:
    """Like `render_checked`, for anything that holds notes or hits."""
    return build_checking(bot, build, lambda built: public_channels(shows(built)))


def build_checking(bot: Bot, build: Callable[[], T], behind: Callable[[T], Iterable[str]]) -> T:
    """Like `render_checked`, given the channels that must still be public for what was built."""
    asked: set[str] = set()
    while True:
        built = build()
        fresh = set(behind(built)) - asked
        asked |= fresh
        if not sum(narrow_if_private(bot, channel) for channel in fresh):
            return built


def recheck(bot: Bot, shown: Iterable[Note | Hit | OpenQuestion]) -> None:
    """Narrow any of these whose channel has turned private. Load them again afterwards."""
    for channel in set(public_channels(shown)):
        narrow_if_private(bot, channel)


def narrow_if_private(bot: Bot, channel: str) -> bool:
    """Ask Slack about a channel, and say whether what came from it is no longer public."""
    bot.refresh_directory()
    return channels.record_privacy(bot.brain, channel, bot.directory.privacy(channel))


def public_channels(shown: Iterable[Note | Hit | OpenQuestion]) -> Iterator[str]:
    """The channels that must still be public for these to be the whole team's."""
    for item in shown:
        if isinstance(item, OpenQuestion):
            yield from [item.channel] if item.channel and item.audience == TEAM else ()
            continue
        note = item if isinstance(item, Note) else item.note
        if isinstance(item, Hit) and not note and item.labels.audience == TEAM:
            ref = Ref.parse(item.ref)
            yield from ref.parts[:1] if ref.service == SLACK.service else ()
        if note:
            yield from note.channels if note.labels.audience == TEAM else ()
            yield from (c.channel for c in note.quotes if c.channel and c.labels.audience == TEAM)
            yield from public_channels((*note.conflicts_with, *note.supersedes, *note.replaced))
