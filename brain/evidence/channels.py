"""Slack channels as the store knows them: which are read, and which have turned private."""

from dataclasses import dataclass

from brain.core import Brain
from brain.db import kv
from brain.db.database import Transaction
from brain.evidence import chat, connections, coverage
from brain.evidence.connections import StoredConnection
from brain.jobs import kinds, queue
from brain.projects import registry
from policies.access import OPERATOR, Actor, Privacy
from policies.connectors import SLACK
from policies.evidence import Passage
from policies.labels import Audience


@dataclass(frozen=True, slots=True)
class MessageStatus:
    """What depends on a message. `stored` is its channel's connection, if that is read live."""

    stored: StoredConnection | None
    passage_id: int | None
    cited: bool


def live_connection(brain: Brain, channel: str) -> StoredConnection | None:
    """A channel's connection, if Sayso reads its messages as they arrive."""
    with brain.db.read() as tx:
        return _live_connection(tx, channel)


def live_ids(brain: Brain) -> set[str]:
    """The ids of the channels whose messages Sayso reads as they arrive."""
    with brain.db.read() as tx:
        live = (it for it in connections.visible(tx, OPERATOR) if it.scheduled and it.connected)
        return {it.connection.channel for it in live if it.connection.channel}


def project_of(brain: Brain, channel: str) -> str | None:
    with brain.db.read() as tx:
        return registry.channel_label(tx, channel)


def message_status(brain: Brain, channel: str, ts: str) -> MessageStatus:
    ref = SLACK.ref(channel, ts)
    with brain.db.read() as tx:
        stored = _live_connection(tx, channel)
        return MessageStatus(stored, chat.passage_number(tx, ref), chat.is_cited(tx, ref))


def said_before(brain: Brain, ref: str, limit: int) -> list[Passage] | None:
    """The messages that led to one, oldest first. None if that message is not stored."""
    with brain.db.read() as tx:
        found = chat.leading_to(tx, ref, limit)
    return [passage for _, passage in found[:-1]] if found else None


def file_revisions(brain: Brain, stored: StoredConnection, ts: str) -> dict[str, str]:
    """The revision of each stored file of a message, by ref."""
    with brain.db.read() as tx:
        return coverage.revisions(tx, stored.id, SLACK.ref(stored.connection.target, ts, ""))


def disconnect(brain: Brain, channel: str, actor: Actor) -> bool:
    """Stop reading a channel. False means that it is not read, or is hidden from the actor."""
    stored = live_connection(brain, channel)
    if not stored or not actor.clearance.allows(stored.connection.audience):
        return False
    connections.disconnect(brain, stored.id, actor)
    return True


def record_privacy(brain: Brain, channel: str, privacy: Privacy) -> bool:
    """Narrow what came from a channel if it is no longer public, and say whether that is so.

    A private channel without the bot looks like no channel at all, which is `Privacy.DIRECT`.
    So one that vanishes counts as private, unless it was deleted or is known only from an export.
    """
    with brain.db.read() as tx:
        before = kv.get(tx, _privacy_key(channel))
    public = privacy is Privacy.PUBLIC
    if (public and before == privacy) or (privacy is Privacy.DIRECT and not before):
        return False
    with brain.db.write() as tx:
        kv.put(tx, _privacy_key(channel), privacy)
        if not public:
            connections.follow_channel(brain, tx, channel, Audience.channel(channel))
        if not public and before != privacy:
            queue.enqueue(tx, kinds.RECHECK_CARDS)
    return not public


def record_public(tx: Transaction, channel: str) -> None:
    """Slack listed a channel as public. Should it vanish, it will count as private."""
    if kv.get(tx, _privacy_key(channel)) is None:
        kv.put(tx, _privacy_key(channel), Privacy.PUBLIC)


def forget_privacy(tx: Transaction, channel: str) -> None:
    """Slack said that this id is gone, so its absence is no sign of privacy."""
    kv.remove(tx, _privacy_key(channel))


def _live_connection(tx: Transaction, channel: str) -> StoredConnection | None:
    stored = connections.find(tx, SLACK.name, channel)
    return stored if stored and stored.scheduled and stored.connected else None


def _privacy_key(channel: str) -> str:
    return f"privacy:{channel}"
