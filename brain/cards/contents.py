"""What a card shows. Only what every reader of its conversation may see is loaded (rule 7)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from brain.cards import store
from brain.cards.card import CARDS_PER_RUN, WRITTEN_ONCE, Card, CardKind
from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import runs
from brain.evidence import snapshots
from brain.notes.queries import get_note, load_notes, successor_of
from brain.notes.view import NoteView, view_of
from policies.access import Clearance
from policies.labels import TEAM
from policies.notes import Note, QuoteStatus, State
from policies.recall.hits import Hit, passage_number

Shown = Sequence[Note | Hit]


@dataclass(frozen=True, slots=True)
class RunNotes:
    name: str
    notes: list[Note]


def note_on(brain: Brain, card: Card, clearance: Clearance) -> NoteView:
    """A card's note or, if that was edited or saved while it waited, the one in its place."""
    with brain.db.read() as tx:
        return view_of(tx, _current(tx, get_note(tx, card.note_id or 0, clearance), clearance))


def run_on(brain: Brain, opening: Card, clearance: Clearance) -> RunNotes:
    """The notes that a review thread's opening counts, as they stand now."""
    with brain.db.read() as tx:
        notes = load_notes(tx, opening.details["notes"], clearance)
        name = tx.execute(sa.select(runs.c.name).where(runs.c.id == opening.details["run"]))
        return RunNotes(name.scalar_one(), [_current(tx, note, clearance) for note in notes])


def is_readable(brain: Brain, card: Card, clearance: Clearance) -> bool:
    """Whether all that a card shows still exists, and the clearance allows it."""
    with brain.db.read() as tx:
        return _is_readable(tx, card, clearance)


def outdated(brain: Brain) -> list[Card]:
    """The cards that may be wrong although no change to a note will redraw them.

    Some show a thing since erased or made private. Others count notes that have no card.
    """
    with brain.db.read() as tx:
        fixed = store.of_kind(tx, CardKind.HOME, *WRITTEN_ONCE)
        hidden = [c for c in fixed if not _is_readable(tx, c, Clearance(c.audiences | {TEAM}))]
        openings = store.of_kind(tx, CardKind.RUN)
    return hidden + [card for card in openings if len(card.details["notes"]) > CARDS_PER_RUN]


def ids_in(shown: Shown) -> dict[str, list[Any]]:
    """The notes and passages whose words are on show, as `Card.shows` holds them."""
    passages = [item for item in shown if isinstance(item, Hit) and not item.note]
    leading = [note for item in shown if (note := item.note if isinstance(item, Hit) else item)]
    notes = [each for note in leading for each in (note, *note.conflicts_with)]
    quoted = [citation for note in leading for citation in note.citations if citation.quote]
    numbers = {passage_number(hit.id) for hit in passages}
    numbers |= {each.passage_id for each in quoted if each.quote_status is QuoteStatus.INTACT}
    labels = [each.labels for kind in (passages, notes, quoted) for each in kind]
    return {
        "notes": sorted({note.id for note in notes}),
        "passages": sorted(filter(None, numbers)),
        "audiences": sorted({str(each.audience) for each in labels}),
    }


def _current(tx: Transaction, note: Note, clearance: Clearance) -> Note:
    successor = successor_of(tx, note.id, clearance) if note.state is State.WITHDRAWN else None
    return successor or note


def _is_readable(tx: Transaction, card: Card, clearance: Clearance) -> bool:
    shows = card.shows or {}
    note_ids, numbers = shows.get("notes", ()), shows.get("passages", ())
    found = len(load_notes(tx, note_ids, clearance)) + len(snapshots.load(tx, numbers, clearance))
    return bool(clearance.audiences) and found == len(note_ids) + len(numbers)
