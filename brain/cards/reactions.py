"""Reactions that decide or save. Their events arrive in any order, and only the latest counts."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from brain.cards import lookup, store
from brain.cards.card import Card
from brain.core import Brain
from brain.db import kv
from brain.jobs import queue
from brain.jobs.queue import JobKind

P = TypeVar("P")

_REDELIVERED_WITHIN = timedelta(days=2)


@dataclass(frozen=True, slots=True)
class Reaction:
    """Someone added or removed an emoji on the message at `ts`. `event_ts` says when."""

    channel: str
    ts: str
    person_id: str
    emoji: str
    event_ts: str


def may_be_on_card(brain: Brain, reaction: Reaction) -> bool:
    """A reaction can arrive before its card's timestamp is recorded, so this may be a guess."""
    channel = reaction.channel
    with brain.db.read() as tx:
        return store.unrecorded(tx, channel) or store.at(tx, channel, reaction.ts) is not None


def record(brain: Brain, reaction: Reaction, kind: JobKind[P], event_id: str, payload: P) -> None:
    """Remember the event's time, and queue the job that will act on it."""
    key = _latest_key(reaction)
    with brain.db.write() as tx:
        latest = max(kv.get(tx, key) or "0", reaction.event_ts, key=float)
        kv.put(tx, key, latest, _REDELIVERED_WITHIN)
        queue.enqueue(tx, kind, event_id, payload, once=True)


def card_meant(
    brain: Brain, reaction: Reaction, fetch_key: Callable[[], str | None]
) -> Card | None:
    """The card that a reaction is on, unless a later event overtook it.

    If no card is recorded at its timestamp, `fetch_key` reads a key from the message itself.
    """
    if is_overtaken(brain, reaction):
        return None
    with brain.db.read() as tx:
        card = store.at(tx, reaction.channel, reaction.ts)
    if card is None and (key := fetch_key()):
        return lookup.by_key(brain, key)
    return card


def is_overtaken(brain: Brain, reaction: Reaction) -> bool:
    """Whether the same person has since added or removed the same emoji."""
    with brain.db.read() as tx:
        return kv.get(tx, _latest_key(reaction)) not in (None, reaction.event_ts)


def record_wish(brain: Brain, reaction: Reaction, revision: str) -> None:
    """Someone wants this revision of the message saved, which a colleague may have done already."""
    with brain.db.write() as tx:
        kv.put(tx, _wish_key(reaction), revision, _REDELIVERED_WITHIN)


def still_wishes(brain: Brain, reaction: Reaction, revision: str) -> bool:
    """Whether this person's emoji asked for that revision, and has made no note of its own."""
    with brain.db.read() as tx:
        return bool(kv.get(tx, _wish_key(reaction)) == revision)


def record_save(brain: Brain, reaction: Reaction, note_id: int) -> None:
    """Removing the emoji must take back this note, and no other from the same message."""
    with brain.db.write() as tx:
        kv.put(tx, _saved_key(reaction), note_id, _REDELIVERED_WITHIN)
        kv.remove(tx, _wish_key(reaction))


def saved_by(brain: Brain, reaction: Reaction) -> int | None:
    """The id of the note that this person's emoji saved lately."""
    with brain.db.read() as tx:
        note_id: int | None = kv.get(tx, _saved_key(reaction))
    return note_id


def _wish_key(reaction: Reaction) -> str:
    return f"{_latest_key(reaction)}:wish"


def _saved_key(reaction: Reaction) -> str:
    return f"{_latest_key(reaction)}:saved"


def _latest_key(reaction: Reaction) -> str:
    return f"reaction:{reaction.channel}:{reaction.ts}:{reaction.person_id}:{reaction.emoji}"
