"""The short lists of notes that people pick from."""

from dataclasses import dataclass

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.notes import review
from brain.notes.queries import disputing, get_note, load_notes, select_notes
from brain.projects import belongings
from policies.access import OPERATOR, SAYSO, Actor, Clearance, may_decide
from policies.notes import Note, State
from policies.projects import ProjectScope

_NOTES = tables.notes.c
_CANON = _NOTES.state == State.CANON
_NEWEST = (_NOTES.id.desc(),)
_MAX_WORDS = 20


@dataclass(frozen=True, slots=True)
class Backlog:
    """The notes that someone may decide now, best first, and how many more are on hold."""

    waiting: list[Note]
    held: int
    scope: ProjectScope | None = None


def pending(
    brain: Brain, clearance: Clearance, *, held: bool = True, scope: ProjectScope | None = None
) -> list[Note]:
    """Pending notes, best first. Without `held`, those put off until later are left out."""
    with brain.db.read() as tx:
        within = sa.select(_NOTES.id).where(
            _NOTES.state == State.PENDING, belongings.notes_in(scope)
        )
        wanted = set(tx.execute(within).scalars())
        return [note for note in review.queue(tx, clearance, held=held) if note.id in wanted]


def backlog(brain: Brain, actor: Actor, scope: ProjectScope | None = None) -> Backlog:
    readable = pending(brain, actor.clearance, scope=scope)
    theirs = [n for n in readable if may_decide(actor, n.labels.audience, brain.reviewers)]
    waiting = [note for note in theirs if not note.held_until]
    return Backlog(waiting, len(theirs) - len(waiting), scope)


def undecided_in_run(brain: Brain, run_id: int) -> list[Note]:
    """A run's notes that wait or were promoted automatically, best first, of every audience."""
    undecided = sa.or_(_NOTES.state == State.PENDING, _NOTES.decided_by_id == SAYSO.id)
    order = (_NOTES.score.desc(), _NOTES.id)
    with brain.db.read() as tx:
        return select_notes(tx, OPERATOR, _NOTES.run_id == run_id, undecided, order=order)


def owned_by(brain: Brain, actor: Actor, limit: int) -> list[Note]:
    """The canon notes that someone saved or approved, newest first."""
    theirs = _NOTES.owner_id == actor.id
    with brain.db.read() as tx:
        return select_notes(tx, actor.clearance, _CANON, theirs, order=_NEWEST, limit=limit)


def containing(brain: Brain, text: str, clearance: Clearance, limit: int) -> list[Note]:
    """Notes in any state that hold all these words or have this slug, newest first."""
    said = _NOTES.title + " " + _NOTES.body
    words = (said.icontains(word, autoescape=True) for word in text.split()[:_MAX_WORDS])
    wanted = sa.or_(_NOTES.slug == text, sa.and_(sa.true(), *words))
    with brain.db.read() as tx:
        return select_notes(tx, clearance, wanted, order=_NEWEST, limit=limit)


def similar(brain: Brain, which: int | str, clearance: Clearance, limit: int) -> list[Note]:
    """The nearest notes that one could be merged with: of its project, state and audience."""
    with brain.db.read() as tx:
        note = get_note(tx, which, clearance)
    nearest = brain.search.nearest_notes(note.text, clearance, note.project, limit)
    with brain.db.read() as tx:
        others = load_notes(tx, [each for each in nearest if each != note.id], clearance)
    return [n for n in others if (n.state, n.labels.audience) == (note.state, note.labels.audience)]


def due_a_check(tx: Transaction, clearance: Clearance) -> list[Note]:
    return select_notes(tx, clearance, _CANON, _NOTES.check_on.is_(None))


def disputed(tx: Transaction, clearance: Clearance) -> list[Note]:
    """Canon notes that disagree with an older canon note."""
    return [n for n in select_notes(tx, clearance, _CANON, disputing()) if n.conflicts_with]
