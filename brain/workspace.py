"""Changes to who is where in the workspace.

Each tells every process to drop what it has cached, and queues a recheck of the cards that the
change may have exposed (rule 7).
"""

from collections.abc import Collection, Mapping
from dataclasses import astuple
from datetime import timedelta
from math import ceil

from brain.cards import review_channel, store
from brain.core import Brain
from brain.db import kv
from brain.db.database import Transaction
from brain.evidence import channels, chat
from brain.evidence.channel_ids import change_channel_id
from brain.jobs import kinds, queue
from brain.jobs.queue import JobKind
from brain.people import archives, mutes
from policies.access import ListedChannel
from policies.text import digest

CHANGES_KEPT_FOR = timedelta(seconds=50)
"""No process caches a person or a channel for longer than this."""

_CHANGES = "directory:outdated"
_BETWEEN_RECHECKS = timedelta(seconds=3)
"""Routine rechecks are spread out, to leave Slack's rate limits to people who are waiting."""
_LAST_LISTING = "directory:listed"
_LAST_GUESTS = "directory:guests"
_RECHECKED_IN_TURN = 8
_ROUNDS_TO_RECHECK_ALL = 72
"""Half a day, at a round every ten minutes."""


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
    with brain.db.write() as tx:
        _invalidate(tx, event_id, person_id)
        if member:
            kv.remove(tx, _no_member_key(person_id))
        else:
            _record_no_member(tx, person_id)


def record_guests(brain: Brain, guests: Collection[str]) -> None:
    """Whoever Slack lists as a guest, and did not last time, may have become one unheard."""
    with brain.db.write() as tx:
        before, now = kv.get(tx, _LAST_GUESTS), {digest(each): each for each in guests}
        kv.put(tx, _LAST_GUESTS, sorted(now))
        new = [now[key] for key in now.keys() - set(now if before is None else before)]
        if new:
            _invalidate(tx, f"guests:{tx.now.timestamp()}", *new)
        for person_id in new:
            _record_no_member(tx, person_id)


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
            review_channel.carry_over(tx, channel, new_id)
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


def recheck_everything(brain: Brain) -> None:
    """Queue a recheck of each conversation that holds a card or that the whole team draws on."""
    with brain.db.write() as tx:
        holding, people = _with_cards(tx)
        for kind, key in _rechecks(holding | chat.public_channels(tx), people):
            queue.enqueue(tx, kind, key)


def schedule_rechecks(brain: Brain, listed: Mapping[str, ListedChannel]) -> None:
    """Recheck those that Slack lists differently from last time, and a few others in turn.

    A channel that is listed as public and holds no card needs no more than that listing.
    """
    with brain.db.write() as tx:
        drawn_on = chat.public_channels(tx)
        public = {each for each in drawn_on if each in listed and listed[each].public}
        for channel in public:
            channels.record_public(tx, channel)
        holding, people = _with_cards(tx)
        watched = holding | (drawn_on - public)
        before = kv.get(tx, _LAST_LISTING) or {"channels": {}, "turn": 0}
        now = {each: [*astuple(listed[each])] if each in listed else [] for each in watched}
        changed = {each for each in watched if now[each] != before["channels"].get(each)}
        if changed:
            _invalidate(tx, f"listing:{tx.now.timestamp()}", *changed)
        everything = _rechecks(watched, people)
        share = max(_RECHECKED_IN_TURN, ceil(len(everything) / _ROUNDS_TO_RECHECK_ALL))
        first = before["turn"] % (len(everything) or 1)
        in_turn = [*everything[first:], *everything[:first]][:share]
        kv.put(tx, _LAST_LISTING, {"channels": now, "turn": first + share})
        for place, (kind, key) in enumerate(_rechecks(changed, set()) + in_turn):
            queue.enqueue(tx, kind, key, due_at=tx.now + place * _BETWEEN_RECHECKS)


def _record_no_member(tx: Transaction, person_id: str) -> None:
    queue.enqueue(tx, kinds.HAND_OVER)
    if not kv.get(tx, _no_member_key(person_id)):
        kv.put(tx, _no_member_key(person_id), True)
        queue.enqueue(tx, kinds.RECHECK_ALL, "now")  # A new guest may be in any channel.


def _no_member_key(person_id: str) -> str:
    return f"no member:{person_id}"


def _with_cards(tx: Transaction) -> tuple[set[str], set[str]]:
    """The channels whose readers must be known, and the people whose DMs hold cards."""
    destinations = store.destinations(tx)
    shared = {channel for channel, person_id in destinations.items() if person_id is None}
    return shared | archives.unrecorded_channels(tx), set(filter(None, destinations.values()))


def _rechecks(channel_ids: set[str], person_ids: set[str]) -> list[tuple[JobKind[None], str]]:
    due = [(kinds.RECHECK_CHANNEL, each) for each in sorted(channel_ids)]
    return due + [(kinds.RECHECK_PERSON, each) for each in sorted(person_ids)]


def _invalidate(tx: Transaction, event_id: str, *ids: str) -> None:
    now, kept_for = tx.now.timestamp(), CHANGES_KEPT_FOR.total_seconds()
    earlier = kv.get(tx, _CHANGES) or {}
    changes = {event: change for event, change in earlier.items() if now - change["at"] < kept_for}
    kv.put(tx, _CHANGES, changes | {event_id: {"at": now, "ids": ids}}, CHANGES_KEPT_FOR)
