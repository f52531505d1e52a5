"""Finding cards: by key, by the note that they show, or by where they are."""

from brain.cards import store
from brain.cards.card import Card, CardKind
from brain.core import Brain


def by_key(brain: Brain, key: str) -> Card | None:
    with brain.db.read() as tx:
        return store.find(tx, key)


def showing_note(brain: Brain, note_id: int) -> list[Card]:
    """A note's cards, each followed by the opening of the review thread that holds it."""
    found = []
    with brain.db.read() as tx:
        for card in store.of_note(tx, note_id):
            opening = store.at(tx, card.channel, card.thread_ts) if card.thread_ts else None
            found += [card, opening] if opening and opening.kind is CardKind.RUN else [card]
    return found


def in_channel(brain: Brain, channel: str) -> list[Card]:
    """A conversation's cards that have not been taken down, oldest first."""
    with brain.db.read() as tx:
        return store.in_channel(tx, channel)


def dms_of(brain: Brain, person_id: str) -> list[str]:
    """Someone's DMs with Sayso that hold a card."""
    with brain.db.read() as tx:
        return [channel for channel, owner in store.destinations(tx).items() if owner == person_id]
