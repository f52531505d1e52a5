"""The short lists of notes that people pick from."""

import sqlalchemy as sa

from brain.db import tables
from brain.db.database import Transaction
from brain.notes.queries import disputing, select_notes
from policies.access import Clearance
from policies.notes import Note, State

_NOTES = tables.notes.c
_CANON = _NOTES.state == State.CANON
_NEWEST = (_NOTES.id.desc(),)
_MAX_WORDS = 20


def of_run(tx: Transaction, run_id: int, clearance: Clearance) -> list[Note]:
    """What a run proposed, best first."""
    order = (_NOTES.score.desc(), _NOTES.id)
    return select_notes(tx, clearance, _NOTES.run_id == run_id, order=order)


def run_name(tx: Transaction, run_id: int) -> str:
    runs = tables.runs.c
    return str(tx.execute(sa.select(runs.name).where(runs.id == run_id)).scalar_one())


def connected_by(tx: Transaction, connection_id: int) -> str | None:
    """The id of whoever last authorised a connection."""
    log = tables.log.c
    query = sa.select(log.actor_id).where(log.action == "connect", log.detail == str(connection_id))
    return tx.execute(query.order_by(log.id.desc())).scalar()


def from_origin(tx: Transaction, origin: str, clearance: Clearance) -> list[Note]:
    return select_notes(tx, clearance, _NOTES.origin == origin)


def owned_by(tx: Transaction, person_id: str, clearance: Clearance, limit: int) -> list[Note]:
    """The canon notes that someone saved or approved, newest first."""
    theirs = _NOTES.owner_id == person_id
    return select_notes(tx, clearance, _CANON, theirs, order=_NEWEST, limit=limit)


def holding(tx: Transaction, text: str, clearance: Clearance, limit: int) -> list[Note]:
    """Notes in any state that hold all these words or have this id, newest first."""
    said = _NOTES.title + " " + _NOTES.body
    words = (said.icontains(word, autoescape=True) for word in text.split()[:_MAX_WORDS])
    wanted = sa.or_(_NOTES.slug == text, sa.and_(sa.true(), *words))
    return select_notes(tx, clearance, wanted, order=_NEWEST, limit=limit)


def due_a_check(tx: Transaction, clearance: Clearance) -> list[Note]:
    return select_notes(tx, clearance, _CANON, _NOTES.check_on.is_(None))


def disputed(tx: Transaction, clearance: Clearance) -> list[Note]:
    """Canon notes that disagree with an older canon note."""
    return [n for n in select_notes(tx, clearance, _CANON, disputing()) if n.conflicts_with]
