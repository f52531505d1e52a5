"""Changes to who is where in the workspace.

Each tells every process to drop what it has cached, and queues a recheck of the cards that the
change may have exposed (rule 7).
"""

from datetime import timedelta

from brain.cards import store
from brain.core import Brain
from brain.db import kv
from brain.db.database import Transaction
from brain.evidence import channels, chat
from brain.evidence.channel_ids import change_channel_id
from brain.jobs import kinds, queue
from brain.people import archives, mutes

CHANGES_KEPT_FOR = timedelta(seconds=50)
"""No process caches a person or a channel for longer than this."""

_CHANGES = "directory:outdated"
_BETWEEN_RECHECKS = timedelta(seconds=3)
"""Routine rechecks are spread out, to leave Slack's rate limits to people who are waiting."""


def record_membership(
    brain: Brain, event_id: str, channel: str, person_id: str, *, joined: bool
) -> None:
    """Someone joined or left a channel."""
    with brain.db.write() as tx:
        _invalidate(tx, event_id, channel, person_id)
        archives.record_membership(tx, channel, person_id, joined=joined)
        queue.enqueue(tx, kinds.RECHECK_PERSON, person_id)
        queue.enqueue(tx, kinds.RECHECK_CHANNEL, channel)


def record_own_membership(
    brain: Brain, event_id: str, channel: str, *, joined: bool, inviter: str | None
) -> None:
    """Sayso joined or left a channel, which changes whose private channels Slack will list."""
    with brain.db.write() as tx:
        _invalidate(tx, event_id)
        if joined:
            archives.record_archived(tx, channel, archived=False)
            invitation = kinds.Invitation(channel, inviter)
            queue.enqueue(tx, kinds.INVITED, event_id, invitation, once=True)
        queue.enqueue(tx, kinds.RECHECK_CHANNEL, channel)


def record_profile(brain: Brain, event_id: str, person_id: str, *, member: bool) -> None:
    """Someone's profile changed. Most such changes are a new status, and need no recheck."""
    known_outsider = f"no member:{person_id}"
    with brain.db.write() as tx:
        _invalidate(tx, event_id, person_id)
        if member:
            kv.remove(tx, known_outsider)
        elif not kv.get(tx, known_outsider):
            kv.put(tx, known_outsider, True)
            queue.enqueue(tx, kinds.RECHECK_ALL, "now")  # A new guest may be in any channel.


def record_channel_change(
    brain: Brain, event_id: str, channel: str, *, gone: bool, new_id: str | None
) -> None:
    """A channel was renamed, shared, converted or deleted. If `gone`, its id is no longer used."""
    with brain.db.write() as tx:
        _invalidate(tx, event_id)
        if gone:
            channels.forget_privacy(tx, channel)
            archives.record_archived(tx, channel, archived=False)
        if new_id:
            change_channel_id(tx, channel, new_id)
            mutes.carry_over(tx, channel, new_id)
        queue.enqueue(tx, kinds.RECHECK_CHANNEL, new_id or channel)


def record_archiving(brain: Brain, event_id: str, channel: str, *, archived: bool) -> None:
    """A private channel was archived, or opened again."""
    with brain.db.write() as tx:
        _invalidate(tx, event_id)
        archives.record_archived(tx, channel, archived=archived)


def recent_changes(brain: Brain) -> dict[str, list[str]]:
    """The people and channels that each recent event touched. An empty list means all of them."""
    with brain.db.read() as tx:
        changes = kv.get(tx, _CHANGES) or {}
    return {event_id: change["ids"] for event_id, change in changes.items()}


def schedule_rechecks(brain: Brain, *, at_once: bool) -> None:
    """Queue a recheck of each conversation that holds a card or that the whole team draws on."""
    with brain.db.write() as tx:
        destinations = store.destinations(tx)
        shared = {channel for channel, person_id in destinations.items() if person_id is None}
        shared |= archives.unrecorded_channels(tx)
        due = [(kinds.RECHECK_CHANNEL, each) for each in shared | chat.public_channels(tx)]
        due += [(kinds.RECHECK_PERSON, each) for each in set(destinations.values()) if each]
        for turn, (kind, key) in enumerate(due):
            due_at = None if at_once else tx.now + turn * _BETWEEN_RECHECKS
            queue.enqueue(tx, kind, key, due_at=due_at)


def _invalidate(tx: Transaction, event_id: str, *ids: str) -> None:
    now, kept_for = tx.now.timestamp(), CHANGES_KEPT_FOR.total_seconds()
    earlier = kv.get(tx, _CHANGES) or {}
    changes = {event: change for event, change in earlier.items() if now - change["at"] < kept_for}
    kv.put(tx, _CHANGES, changes | {event_id: {"at": now, "ids": ids}}, CHANGES_KEPT_FOR)
