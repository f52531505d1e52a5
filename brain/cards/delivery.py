"""A card's changes of state. Each is recorded before it is posted, so none is posted twice.

A card goes from INTENDED to SENDING to POSTED, and may be WITHHELD or REMOVED at any point.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from brain.cards import store
from brain.cards.card import Card, CardState
from brain.cards.contents import Shown, record_of
from brain.core import Brain
from policies.access import Clearance


def intend(brain: Brain, card: Card) -> Card:
    """Record a card, unless its key is taken. Returns the one that has the key."""
    with brain.db.write() as tx:
        return store.intend(tx, card)


def intend_opening(brain: Brain, opening: Card, today: datetime) -> Card | None:
    """Record a review thread with as many cards as its conversation still has room for today.

    None means no room at all. A second call returns the opening of the first.
    """
    with brain.db.write() as tx:
        if recorded := store.find(tx, opening.key):
            return recorded
        earlier = store.openings_since(tx, opening.channel, today)
        replies = min(opening.replies, brain.cards_per_day - sum(each.replies for each in earlier))
        if replies <= 0:
            return None
        return store.intend(tx, replace(opening, details={**opening.details, "replies": replies}))


def intend_thread(brain: Brain, opening: Card, replies: Sequence[Card]) -> list[Card]:
    """Record a thread's first replies. A second call returns those of the first, and adds none."""
    with brain.db.write() as tx:
        recorded = store.in_thread(tx, opening)
        return recorded or [store.intend(tx, card) for card in replies[: opening.replies]]


def begin_post(brain: Brain, card: Card, fingerprint: str, shown: Shown) -> bool:
    """Claim the right to post a card. False means that another worker claimed it first."""
    with brain.db.write() as tx:
        columns = {"drawn": fingerprint, "shows": record_of(tx, shown), "tried_at": tx.now}
        return store.update(tx, card.key, CardState.INTENDED, state=CardState.SENDING, **columns)


def finish_post(brain: Brain, card: Card, ts: str) -> None:
    """Slack took the post, so it is there whatever was concluded meanwhile."""
    _update(brain, card, None, state=CardState.POSTED, ts=ts)


def fail_post(brain: Brain, card: Card, *, for_good: bool) -> None:
    """Slack refused the post. Unless that is for good, it can be tried again."""
    state = CardState.REMOVED if for_good else CardState.INTENDED
    _update(brain, card, CardState.SENDING, state=state)


def doubt_post(brain: Brain, card: Card) -> None:
    """The post ended without a clear answer. The next attempt looks for it, and need not wait."""
    _update(brain, card, CardState.SENDING, tried_at=None)


def settle_post(brain: Brain, card: Card, found_at: str | None) -> None:
    """Record what a search for an unfinished post found, unless the card has moved on since."""
    if found_at:
        _update(brain, card, CardState.SENDING, state=CardState.POSTED, ts=found_at)
        return
    with brain.db.write() as tx:
        if store.find(tx, card.key) == card:
            store.update(tx, card.key, state=CardState.INTENDED)


def begin_redraw(brain: Brain, card: Card) -> None:
    """Forget what Slack shows, so that an interrupted redraw is done again."""
    _update(brain, card, None, drawn=None)


def finish_redraw(brain: Brain, card: Card, fingerprint: str, shown: Shown) -> None:
    with brain.db.write() as tx:
        store.update(tx, card.key, drawn=fingerprint, shows=record_of(tx, shown))


def mark_removed(brain: Brain, card: Card, expected: CardState | None = None) -> None:
    """The card is not in Slack. With `expected`, one that has left that state is left alone."""
    _update(brain, card, expected, state=CardState.REMOVED)


def withhold(brain: Brain, card: Card) -> None:
    _update(brain, card, card.state, state=CardState.WITHHELD)


def reinstate(brain: Brain, card: Card, thread_ts: str | None) -> None:
    """Have a withheld card posted again."""
    _update(brain, card, CardState.WITHHELD, state=CardState.INTENDED, ts=None, thread_ts=thread_ts)


def record_home(brain: Brain, card: Card, shown: Shown, clearance: Clearance) -> None:
    """A Home tab was published. Publishing twice is harmless, so it is recorded afterwards.

    It also names connections and projects, so it rests on all that its reader may read.
    """
    with brain.db.write() as tx:
        shows = record_of(tx, shown) | {"audiences": sorted(map(str, clearance.audiences))}
        store.intend(tx, card)
        store.update(tx, card.key, state=CardState.POSTED, shows=shows)


def _update(brain: Brain, card: Card, expected: CardState | None, **columns: Any) -> bool:
    with brain.db.write() as tx:
        return store.update(tx, card.key, expected, **columns)
