"""Rule 7 for what nobody asked for: where a card may go."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import cache

from bot.context import Bot
from brain.cards import Card, CardDetails, CardKind
from brain.organize import manage
from connectors.slack.workspace import time_zone_of
from policies.access import OPERATOR, THE_OPERATOR, Actor, Clearance, clearance_for, may_decide
from policies.labels import Audience
from policies.notes import Note


@dataclass(frozen=True, slots=True)
class Destination:
    """A conversation and, for a DM, whose it is."""

    channel: str
    person_id: str | None = None

    def clearance(self, bot: Bot) -> Clearance:
        return bot.clearance_of(self.channel, self.person_id)

    def zone(self, bot: Bot) -> tzinfo | None:
        """Whose working hours count here: those of a DM's reader, or else the team's."""
        own = time_zone_of(bot.directory.user(self.person_id)) if self.person_id else None
        return own or bot.known_timezone

    def card(
        self,
        key: str,
        kind: CardKind,
        thread_ts: str | None = None,
        note_id: int | None = None,
        details: CardDetails | None = None,
    ) -> Card:
        """A card to be posted here."""
        return Card(key, kind, self.channel, self.person_id, thread_ts, note_id, details or {})


def for_notes(bot: Bot, notes: Sequence[Note]) -> dict[Destination, list[Note]]:
    """Each note goes to its project's lead if they may decide it, and else to its audience."""
    leads = {project.name: project.lead for project in manage.listed(bot.brain, OPERATOR)}

    @cache
    def find(lead: str | None, audience: Audience) -> list[Destination]:
        if lead and may_decide(Actor.of(bot.person(lead)), audience, bot.brain.reviewers):
            return [Destination(bot.dm(lead), lead)]
        return for_audience(bot, audience)

    placed = defaultdict(list)
    for note in notes:
        for destination in find(leads.get(note.project or ""), note.labels.audience):
            placed[destination].append(note)
    return placed


def for_keeper(bot: Bot, note: Note) -> list[Destination]:
    """A note's owner, if they may still read it, or else wherever its card would go."""
    owner = dm_of(bot, note.owner_id) if note.owner_id != THE_OPERATOR.id else None
    if owner and owner.clearance(bot).allows(note.labels.audience):
        return [owner]
    return list(for_notes(bot, [note]))


def for_audience(bot: Bot, audience: Audience) -> list[Destination]:
    """The audience's channel or, failing that, the DMs of any reviewers who belong to it."""
    if audience.scope == "person":
        return list(filter(None, [dm_of(bot, audience.id)]))
    if channel := channel_for(bot, audience):
        return [Destination(channel)]
    reviewers = (
        each
        for each in sorted(bot.brain.reviewers)
        if clearance_for(bot.person(each)).allows(audience)
    )
    return [Destination(bot.dm(each), each) for each in reviewers]


def channel_for(bot: Bot, audience: Audience) -> str | None:
    """The review channel or the audience's own, if Sayso is in it and every reader belongs."""
    channel = audience.id if audience.scope == "channel" else bot.review_channel
    if channel and bot.clearance_of(channel).allows(audience) and bot.directory.is_in(channel):
        return channel
    return None


def dm_of(bot: Bot, person_id: str | None) -> Destination | None:
    """Someone's DM, if they are a member."""
    if person_id and bot.person(person_id).member:
        return Destination(bot.dm(person_id), person_id)
    return None
