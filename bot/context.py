"""What every listener and job is given."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, time, tzinfo
from functools import cached_property
from zoneinfo import ZoneInfo

from brain import workspace
from brain.cards import review_channel, team_zone
from brain.core import Brain
from brain.people import archives
from brain.setup import ServiceCatalog
from connectors.slack.agent_surface import AgentSurface
from connectors.slack.api import SlackApi
from connectors.slack.directory import SlackDirectory
from connectors.slack.workspace import time_zone_of
from policies.access import Clearance, Conversation, Person, Privacy, clearance_for


@dataclass(frozen=True, slots=True)
class Options:
    """The team's choices about the bot."""

    review_channel: str | None = None
    digest_at: time = time(9)
    timezone: ZoneInfo | None = None
    mcp_url: str | None = None


@dataclass
class Bot:
    """The brain, Slack, and who is who there."""

    brain: Brain
    api: SlackApi
    directory: SlackDirectory
    options: Options
    catalog: ServiceCatalog
    _seen_changes: frozenset[str] = field(default=frozenset(), init=False, repr=False)

    @cached_property
    def agent_surface(self) -> AgentSurface:
        return AgentSurface(self.api, lambda: self.brain.db.clock().timestamp())

    @property
    def review_channel(self) -> str | None:
        """The one that the settings name, or else the one that was chosen in Slack."""
        return self.options.review_channel or review_channel.chosen(self.brain.db)

    @property
    def known_timezone(self) -> tzinfo | None:
        """The one that the settings name, or else the one that most members have in Slack."""
        return self.options.timezone or time_zone_of(
            {"tz": team_zone.remembered(self.brain.db, self.directory.usual_time_zone)}
        )

    @property
    def timezone(self) -> tzinfo:
        return self.known_timezone or UTC

    def today_at(self, time_of_day: time, zone: tzinfo | None = None) -> datetime:
        zone = zone or self.timezone
        return datetime.combine(self.brain.db.clock().astimezone(zone).date(), time_of_day, zone)

    def person(self, person_id: str) -> Person:
        self.refresh_directory()
        return archives.with_archived_channels(self.brain.db, self.directory.person(person_id))

    def conversation(self, channel_id: str) -> Conversation:
        self.refresh_directory()
        conversation = self.directory.conversation(channel_id)
        if conversation.privacy is Privacy.PRIVATE:
            archives.record_members(self.brain.db, channel_id, self.directory.members(channel_id))
        return conversation

    def clearance_of(self, channel_id: str, person_id: str | None = None) -> Clearance:
        """Rule 7: what may be posted in a conversation. For a DM with Sayso, name whose it is."""
        if person_id:
            return clearance_for(self.person(person_id))
        return clearance_for(None, self.conversation(channel_id))

    def dm(self, person_id: str) -> str:
        """The id of someone's DM with Sayso."""
        return str(self.api.call("conversations.open", users=person_id)["channel"]["id"])

    def refresh_directory(self) -> None:
        """Drop the cached people and channels that any process has heard a change to."""
        changes = workspace.recent_changes(self.brain)
        for event_id in changes.keys() - self._seen_changes:
            self.directory.drop(*changes[event_id])
        self._seen_changes = frozenset(changes)
