"""Updating the curator's verdict on a waiting note when its evidence or conflicts change."""

from collections.abc import Collection

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.notes import ledger
from brain.notes.queries import Link, get_note, linked_ids
from policies.access import clearance_of
from policies.curator import Case
from policies.notes import WAITING


def reassess(brain: Brain, tx: Transaction, note_ids: Collection[int]) -> None:
    """Ask the curator again, showing it only what each note's whole audience may read."""
    columns = tables.notes.c
    waiting = sa.select(columns.id, columns.audience).where(
        columns.id.in_(note_ids), columns.state.in_(WAITING), columns.graduates_to.is_(None)
    )
    for note_id, audience in tx.execute(waiting).all():
        note = get_note(tx, note_id, clearance_of(audience))
        assessment = brain.curator(
            Case(note.text, note.labels, note.citations, note.conflicts_with)
        )
        if (assessment.verdict, assessment.reason) != (note.verdict, note.reason):
            ledger.update(tx, [note_id], verdict=assessment.verdict, reason=assessment.reason)


def erase_notes(brain: Brain, change: ledger.Change, note_ids: Collection[int]) -> None:
    """Erase notes, and with them any mention of a conflict in the reasons of others."""
    disputing = linked_ids(change.tx, note_ids, Link.CONFLICTS)
    change.erase(note_ids)
    reassess(brain, change.tx, disputing)
