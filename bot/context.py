"""What every listener and job is given."""

from dataclasses import dataclass, field
from datetime import time, timedelta
from zoneinfo import ZoneInfo

from brain.core import Brain
from brain.db import kv
from brain.db.database import Transaction
from connectors.slack.api import SlackApi
from connectors.slack.directory import FRESH_SECONDS, SlackDirectory
from policies.access import Clearance, Conversation, Person, clearance_for

_OUTDATED = "directory:outdated"


@dataclass(frozen=True, slots=True)
class Options:
    """The team's choices about the bot."""

    review_channel: str | None = None
    digest_at: time = time(9)
    timezone: ZoneInfo = field(default_factory=lambda: ZoneInfo("UTC"))
    mcp_url: str | None = None


@dataclass
class Bot:
    """The brain, Slack, and who is who there."""

    brain: Brain
    api: SlackApi
    directory: SlackDirectory
    options: Options
    _heard: frozenset[str] = field(default=frozenset(), init=False, repr=False)

    def person(self, person_id: str) -> Person:
        self._catch_up()
        return self.directory.person(person_id)

    def conversation(self, channel_id: str) -> Conversation:
        self._catch_up()
        return self.directory.conversation(channel_id)

    def readers(self, channel_id: str, person_id: str | None = None) -> Clearance:
        """Rule 7: what may be posted in a conversation. For a DM with Sayso, name whose it is."""
        if person_id:
            return clearance_for(self.person(person_id))
        return clearance_for(None, self.conversation(channel_id))

    def dm(self, person_id: str) -> str:
        """The id of someone's DM with Sayso."""
        return str(self.api.call("conversations.open", users=person_id)["channel"]["id"])

    def outdate(self, tx: Transaction, event_id: str, *ids: str) -> None:
        """Have every process drop what it knows of these users and channels, or of all."""
        self.directory.drop(*ids)
        now, news = tx.now.timestamp(), kv.get(tx, _OUTDATED) or {}
        news = {key: each for key, each in news.items() if now - each["at"] < FRESH_SECONDS}
        news[event_id] = {"at": now, "ids": ids}
        kv.put(tx, _OUTDATED, news, timedelta(seconds=FRESH_SECONDS))

    def _catch_up(self) -> None:
        with self.brain.db.read() as tx:
            news = kv.get(tx, _OUTDATED) or {}
        for event_id in news.keys() - self._heard:
            self.directory.drop(*news[event_id]["ids"])
        self._heard = frozenset(news)
