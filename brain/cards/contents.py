"""What a card shows. Only what every reader of its conversation may see is loaded (rule 7)."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from brain.cards import store
from brain.cards.card import WRITTEN_ONCE, Card, CardKind
from brain.core import Brain
from brain.db import questions, tables
from brain.db.database import Transaction
from brain.db.tables import runs
from brain.evidence import snapshots
from brain.notes.queries import load_notes
from brain.notes.view import current_versions, view_note
from policies.access import Clearance
from policies.evidence import PassageKind
from policies.labels import TEAM
from policies.notes import Note, QuoteStatus, State
from policies.questions import OpenQuestion
from policies.recall.hits import Hit, passage_number
from policies.text import digest

Shown = Sequence[Note | Hit | OpenQuestion]


@dataclass(frozen=True, slots=True)
class RunNotes:
    name: str
    notes: list[Note]


def note_on(brain: Brain, card: Card, clearance: Clearance) -> Note:
    """The current version of a card's note."""
    return view_note(brain, card.note_id or 0, clearance)


def run_on(brain: Brain, opening: Card, clearance: Clearance) -> RunNotes:
    """The notes that a review thread's opening counts, as they stand now."""
    with brain.db.read() as tx:
        notes = current_versions(tx, opening.details["notes"], clearance)
        name = tx.execute(sa.select(runs.c.name).where(runs.c.id == opening.details.get("run")))
        return RunNotes(name.scalar() or "earlier days", notes)


def waiting_on(brain: Brain, card: Card, clearance: Clearance) -> list[Note]:
    """Those of the notes that a card shows or counts which still wait for a decision."""
    with brain.db.read() as tx:
        notes = current_versions(tx, card.details.get("notes") or [card.note_id or 0], clearance)
    return [note for note in notes if note.state is State.PENDING]


def is_readable(brain: Brain, card: Card, clearance: Clearance) -> bool:
    """Whether all that a card shows still exists, and the clearance allows it."""
    with brain.db.read() as tx:
        return _is_readable(tx, card, clearance)


def outdated(brain: Brain) -> list[Card]:
    """The cards that may be wrong although no change to a note will redraw them.

    Some show a thing since erased, edited or made private. Others ask to share a note, and must
    say so even if an earlier release drew them.
    """
    with brain.db.read() as tx:
        fixed = store.of_kind(tx, CardKind.HOME, *WRITTEN_ONCE)
        hidden = [c for c in fixed if not _is_readable(tx, c, Clearance(c.audiences | {TEAM}))]
        return hidden + store.of_share_requests(tx)


def ids_in(shown: Shown) -> dict[str, list[Any]]:
    """The notes, passages and questions whose words are on show, as `Card.shows` holds them."""
    asked = [item for item in shown if isinstance(item, OpenQuestion)]
    known = [item for item in shown if not isinstance(item, OpenQuestion)]
    passages = [item for item in known if isinstance(item, Hit) and not item.note]
    leading = [note for item in known if (note := item.note if isinstance(item, Hit) else item)]
    notes = [each for note in leading for each in (note, *note.conflicts_with)]
    quoted = [citation for note in leading for citation in note.quotes if citation.quote]
    numbers = {passage_number(hit.id) for hit in passages}
    numbers |= {each.passage_id for each in quoted if each.quote_status is QuoteStatus.INTACT}
    labels = [each.labels for kind in (passages, notes, quoted) for each in kind]
    return {
        "notes": sorted({note.id for note in notes}),
        "passages": sorted(filter(None, numbers)),
        "questions": sorted(question.id for question in asked),
        "audiences": sorted(
            {str(each.audience) for each in labels} | {str(q.audience) for q in asked}
        ),
    }


def record_of(tx: Transaction, shown: Shown) -> dict[str, list[Any]]:
    """The ids, and a fingerprint of each piece of evidence, since an edit leaves its id alone."""
    ids = ids_in(shown)
    hits = [item for item in shown if isinstance(item, Hit)]
    notes = [item for item in shown if isinstance(item, Note)] + [h.note for h in hits if h.note]
    # A task's status is shown with its date, so it stays true when the task moves on.
    said = [passage_number(h.id) or 0 for h in hits if h.kind not in (None, PassageKind.STATUS)]
    return ids | {"evidence": sorted(_fingerprints(tx, said, notes))}


def _fingerprints(tx: Transaction, numbers: Collection[int], notes: Iterable[Note]) -> set[str]:
    found = {digest(str(n.id), each.quote) for n in notes for each in n.quotes if each.quote}
    if numbers:
        stored = sa.select(tables.passages.c.digest).where(tables.passages.c.id.in_(numbers))
        found.update(tx.execute(stored).scalars())
    return found


def _is_readable(tx: Transaction, card: Card, clearance: Clearance) -> bool:
    shows = card.shows or {}
    note_ids, numbers = shows.get("notes", ()), shows.get("passages", ())
    notes = load_notes(tx, note_ids, clearance)
    if not _fingerprints(tx, numbers, notes).issuperset(shows.get("evidence", ())):
        return False
    found = len(notes) + len(snapshots.load(tx, numbers, clearance))
    if asked := shows.get("questions", ()):
        found += len(questions.readable(tx, clearance, tables.questions.c.id.in_(asked)))
    return bool(clearance.audiences) and found == len(note_ids) + len(numbers) + len(asked)
