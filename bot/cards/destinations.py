"""Rule 7 for what nobody asked for: where a card may go."""

from bot.context import Bot
from policies.access import clearance_for
from policies.labels import Audience

Destination = tuple[str, str | None]
"""A conversation and, for a DM, whose it is."""


def for_audience(bot: Bot, audience: Audience) -> list[Destination]:
    """Its own place or else the DMs of the reviewers who belong to it. If none, its notes queue."""
    if audience.scope == "person":
        return list(filter(None, [dm_of(bot, audience.id)]))
    if channel := channel_for(bot, audience):
        return [(channel, None)]
    reviewers = (
        each
        for each in sorted(bot.brain.reviewers)
        if clearance_for(bot.person(each)).allows(audience)
    )
    return [(bot.dm(each), each) for each in reviewers]


def channel_for(bot: Bot, audience: Audience) -> str | None:
    """The review channel or the audience's own, if Sayso is in it and every reader belongs."""
    channel = audience.id if audience.scope == "channel" else bot.options.review_channel
    if channel and bot.readers(channel).allows(audience) and bot.directory.is_in(channel):
        return channel
    return None


def dm_of(bot: Bot, person_id: str | None) -> Destination | None:
    """Someone's DM, if they are a member."""
    return (bot.dm(person_id), person_id) if person_id and bot.person(person_id).member else None
