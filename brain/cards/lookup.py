"""Finding cards: by key, by the note that they show, or by where they are."""

from brain.cards import store
from brain.cards.card import Card
from brain.core import Brain
from brain.notes import review
from brain.people import mutes
from policies.access import OPERATOR
from policies.notes import Note


def by_key(brain: Brain, key: str) -> Card | None:
    with brain.db.read() as tx:
        return store.find(tx, key)


def at(brain: Brain, channel: str, ts: str) -> Card | None:
    with brain.db.read() as tx:
        return store.at(tx, channel, ts)


def showing_note(brain: Brain, note_id: int) -> list[Card]:
    with brain.db.read() as tx:
        return store.of_note(tx, note_id)


def openings_of(brain: Brain, run_id: int) -> list[Card]:
    """The messages that open a run's review threads."""
    with brain.db.read() as tx:
        return store.of_run(tx, run_id)


def in_channel(brain: Brain, channel: str) -> list[Card]:
    """A conversation's cards that have not been taken down, oldest first."""
    with brain.db.read() as tx:
        return store.in_channel(tx, channel)


def dms_of(brain: Brain, person_id: str) -> list[str]:
    """Someone's DMs with Sayso that hold a card."""
    with brain.db.read() as tx:
        return [channel for channel, owner in store.destinations(tx).items() if owner == person_id]


def unposted_replies(brain: Brain) -> list[Card]:
    """The cards of review threads that a failure interrupted. Their notes count as shown."""
    with brain.db.read() as tx:
        return store.unposted_replies(tx)


def never_shown(brain: Brain) -> list[Note]:
    """The notes that still wait and have had no card, best first.

    What was drawn from the words of someone who has since muted Sayso stays in the queue.
    """
    with brain.db.read() as tx:
        waiting = review.queue(tx, OPERATOR, held=False)
        shown, muted = store.carded(tx, [note.id for note in waiting]), mutes.muted(tx)
    unshown = (note for note in waiting if note.id not in shown)
    return [note for note in unshown if note.owner_id or note.author_id not in muted]
