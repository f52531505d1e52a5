"""What Home says of Sayso itself. Only admins and reviewers are shown how to set it up."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot import channel_privacy
from bot.blocks import notices, setup
from bot.blocks.backlog import Panel
from bot.blocks.elements import Block, header
from bot.cards import destinations
from bot.context import Bot
from brain import usage
from brain.organize import manage, suggestions
from brain.organize.suggestions import Place, Suggestion
from brain.status import Status, status
from policies.access import Actor, may_set_up
from policies.labels import TEAM
from policies.projects import Project


@dataclass(frozen=True, slots=True)
class _Overview:
    status: Status
    projects: Sequence[Project]
    suggestions: Sequence[Suggestion]

    def channels(self) -> list[str]:
        """Those that are named, and one through which each project is known."""
        return [
            *_channels(self.status, setup.CONNECTIONS),
            *(each.target for each in self.suggestions if each.place is Place.CHANNEL),
            *(each.channels[0] for each in self.projects[: setup.PROJECTS] if each.channels),
        ]


def panel(bot: Bot, actor: Actor) -> Panel:
    if not may_set_up(actor, bot.brain.reviewers):
        health = notices.health(status(bot.brain, actor.clearance).connections)
        return Panel([], [header("Connections"), *health])
    shown = channel_privacy.build_checking(bot, lambda: _gather(bot, actor), _Overview.channels)
    people = (bot.person(each.lead) for each in shown.projects[: setup.PROJECTS] if each.lead)
    leads = {person.id: person.name for person in people if person.member}
    available, fixed = bot.catalog.available, bool(bot.options.review_channel)
    healths = notices.most_urgent_first(shown.status.connections)
    checklist = setup.checklist(
        reviewed=bool(destinations.for_audience(bot, TEAM)),
        review_fixed=fixed,
        connections=healths,
        available=available,
        has_projects=bool(shown.projects),
    )
    below = [
        *setup.projects(shown.projects, leads, shown.suggestions),
        *setup.connections(healths, available, review_fixed=fixed),
        *setup.use(shown.status, usage.totals(bot.brain)),
    ]
    return Panel(checklist, below)


def all_connections(bot: Bot, actor: Actor) -> list[Block]:
    limit = setup.ALL_CONNECTIONS
    now = channel_privacy.build_checking(
        bot, lambda: status(bot.brain, actor.clearance), lambda now: _channels(now, limit)
    )
    healths = notices.most_urgent_first(now.connections)
    return [*setup.rows(healths, limit), *notices.unlisted(len(healths) - limit)]


def _gather(bot: Bot, actor: Actor) -> _Overview:
    brain, clearance = bot.brain, actor.clearance
    offered = suggestions.listed(brain, clearance)[: setup.SUGGESTIONS]
    return _Overview(status(brain, clearance), manage.listed(brain, clearance), offered)


def _channels(now: Status, limit: int) -> list[str]:
    first = notices.most_urgent_first(now.connections)[:limit]
    public = (each.stored.connection for each in first if each.stored.connection.audience == TEAM)
    return [connection.channel for connection in public if connection.channel]
