"""Keeping the curator's word on a waiting note true as the things around it change."""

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


def reassess(brain: Brain, tx: Transaction, keys: Collection[int]) -> None:
    """Ask the curator again, showing it only what each note's whole audience may read."""
    columns = tables.notes.c
    waiting = sa.select(columns.id, columns.audience).where(
        columns.id.in_(keys), columns.state.in_(WAITING), columns.graduates_to.is_(None)
    )
    for key, audience in tx.execute(waiting).all():
        note = get_note(tx, key, clearance_of(audience))
        said = brain.curator(Case(note.text, note.labels, note.citations, note.conflicts_with))
        if (said.verdict, said.reason) != (note.verdict, note.reason):
            ledger.update(tx, [key], verdict=said.verdict, reason=said.reason)


def erase_notes(brain: Brain, entry: ledger.Change, keys: Collection[int]) -> None:
    """Erase notes, and with them any mention of a conflict in the reasons of others."""
    disputing = linked_ids(entry.tx, keys, Link.CONFLICTS)
    entry.erase(keys)
    reassess(brain, entry.tx, disputing)
