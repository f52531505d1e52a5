"""Waiting notes that a person has worked on, kept out of sight while their evidence is hidden."""

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import citations, links, log, notes
from brain.notes import ledger
from brain.notes.queries import Link, select_notes
from brain.notes.quote_status import RESTS_ON
from policies.access import OPERATOR
from policies.actions import Action
from policies.notes import WAITING, State

WORKED_ON = sa.or_(
    notes.c.owner_id.is_not(None),
    notes.c.held_until.is_not(None),
    notes.c.id.in_(sa.select(links.c.note_id).where(links.c.relation == Link.DERIVES)),
    notes.c.id.in_(sa.select(links.c.other_id).where(links.c.relation == Link.DERIVES)),
)
"""Saved, held or edited. Any other note can simply be proposed again."""


def set_aside(tx: Transaction, cited: sa.ColumnElement[bool]) -> None:
    change = ledger.Change(tx, Action.SET_ASIDE)
    for note in select_notes(
        tx, OPERATOR, _resting_on(cited), WORKED_ON, notes.c.state.in_(WAITING)
    ):
        change.move(note, State.WITHDRAWN, held_until=note.held_until)


def bring_back(tx: Transaction, cited: sa.ColumnElement[bool]) -> None:
    lines = log.alias("lines")
    newest = sa.select(sa.func.max(lines.c.id)).where(
        lines.c.note_id == log.c.note_id, lines.c.after.is_not(None)
    )
    aside = sa.select(log.c.note_id).where(
        log.c.action == Action.SET_ASIDE, log.c.id == newest.scalar_subquery()
    )
    change, ids = ledger.Change(tx, Action.REINSTATE), tx.execute(aside).scalars().all()
    for note in select_notes(tx, OPERATOR, notes.c.id.in_(ids), _resting_on(cited)) if ids else ():
        change.move(note, State.PENDING, held_until=note.held_until)


def _resting_on(cited: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    return sa.exists().where(citations.c.note_id == notes.c.id, cited, RESTS_ON)
