"""What goes in the daily digest: whatever is open that was not open at the last one."""

from dataclasses import dataclass, replace

from brain.cards import store
from brain.cards.card import Card, CardKind
from brain.core import Brain
from brain.db.database import Transaction
from brain.notes import review, shortlists
from policies.access import Clearance
from policies.notes import Note


@dataclass(frozen=True, slots=True)
class Digest:
    holds: list[Note]
    conflicts: list[Note]
    checks: list[Note]


def plan(brain: Brain, card: Card, clearance: Clearance) -> Card:
    """Record a digest's card with what is open today, and which of that is new."""
    with brain.db.write() as tx:
        last = store.latest(tx, CardKind.DIGEST)
        known = set(last.details["open"]) if last else set()
        still_open = [tag for part in _open(tx, clearance) for tag in part]
        new = [tag for tag in still_open if tag not in known]
        return store.intend(tx, replace(card, details={"open": still_open, "new": new}))


def news(brain: Brain, card: Card, clearance: Clearance) -> Digest:
    """What was new when the card was planned, and is still open."""
    new = set(card.details["new"])
    with brain.db.read() as tx:
        parts = _open(tx, clearance)
    return Digest(*([note for tag, note in part.items() if tag in new] for part in parts))


def _open(tx: Transaction, clearance: Clearance) -> list[dict[str, Note]]:
    """The notes for each field of `Digest`, under tags such as `hold:12`."""
    waiting = review.queue(tx, clearance, held=False)
    parts = {
        "hold": [note for note in waiting if not note.conflicts_with],
        "conflict": [n for n in waiting if n.conflicts_with] + shortlists.disputed(tx, clearance),
        "check": shortlists.due_a_check(tx, clearance),
    }
    return [{f"{name}:{note.id}": note for note in found} for name, found in parts.items()]
