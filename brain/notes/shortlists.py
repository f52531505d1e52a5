"""The short lists of notes that people pick from."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.notes import neighbours, review
from brain.notes.queries import disputing, get_note, load_notes, select_notes
from brain.notes.view import current_versions
from brain.projects import belongings
from policies.access import OPERATOR, SAYSO, Actor, Clearance, may_decide
from policies.actions import Action
from policies.compare.relation import Relation
from policies.notes import Candidate, Note, State
from policies.projects import ProjectScope

_NOTES = tables.notes.c
_CANON = _NOTES.state == State.CANON
_NEWEST = (_NOTES.id.desc(),)
_MAX_WORDS = 20
_SIMILAR_FROM = 0.5
_LATELY = timedelta(days=1)
_DECISIONS = (Action.PROMOTE, Action.REJECT, Action.HOLD, Action.REPLACE, Action.KEEP_BOTH)


@dataclass(frozen=True, slots=True)
class Backlog:
    """The notes that someone may decide now, best first, and those on hold."""

    waiting: list[Note]
    held: list[Note]
    scope: ProjectScope | None = None
    listed: Sequence[Note] = ()
    """The notes of a list that is being drawn again, as they stand now."""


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


def backlog(
    brain: Brain, actor: Actor, scope: ProjectScope | None = None, listed: Sequence[int] = ()
) -> Backlog:
    readable = pending(brain, actor.clearance, scope=scope)
    theirs = [n for n in readable if may_decide(actor, n.labels.audience, brain.reviewers)]
    waiting = [note for note in theirs if not note.held_until]
    with brain.db.read() as tx:
        again = current_versions(tx, listed, actor.clearance)
    return Backlog(waiting, [note for note in theirs if note.held_until], scope, again)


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
    """The notes that may say the same as one, and have its project, state and audience."""
    with brain.db.read() as tx:
        note = get_note(tx, which, clearance)
    item = neighbours.find_neighbours(brain, Candidate(**note.content()), note.labels)
    with brain.db.read() as tx:
        related = neighbours.related(tx, item)
    relations = [(n, how) for n, how in related if n.id != note.id and how is not Relation.CONFLICT]
    return [
        other
        for other in neighbours.near(item, relations, _SIMILAR_FROM)
        if (other.state, other.labels.audience) == (note.state, note.labels.audience)
    ][:limit]


def decided_by(brain: Brain, actor: Actor, limit: int) -> list[Note]:
    """The notes whose last step is a decision that the actor made in the past day, newest first."""
    log = tables.log.c
    with brain.db.read() as tx:
        theirs = log.actor_id == actor.id, log.action.in_(_DECISIONS), log.at > tx.now - _LATELY
        query = sa.select(log.note_id, log.act).where(*theirs, log.after != State.SUPERSEDED)
        acts = tx.execute(query.order_by(log.id.desc()).limit(4 * limit)).all()
        found = load_notes(tx, list(dict.fromkeys(key for key, _ in acts)), actor.clearance)
    lately = {act for _, act in acts}
    return [note for note in found if note.last_step and note.last_step.act in lately][:limit]


def due_a_check(tx: Transaction, clearance: Clearance) -> list[Note]:
    return select_notes(tx, clearance, _CANON, _NOTES.check_on.is_(None))


def disputed(tx: Transaction, clearance: Clearance) -> list[Note]:
    """Canon notes that disagree with an older canon note."""
    return [n for n in select_notes(tx, clearance, _CANON, disputing()) if n.conflicts_with]
