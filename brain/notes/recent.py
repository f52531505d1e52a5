"""What the team decided: lately, for someone back from holiday, or so far, for a project."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.notes.queries import disputing, select_notes
from policies.access import Clearance
from policies.notes import Kind, Note, State
from policies.recall.period import project_and_since

MAX_NOTES = 200

_NOTE = tables.notes.c


@dataclass(frozen=True, slots=True)
class Changes:
    """Canon only, newest first. A reversal's `supersedes` holds what it replaced."""

    project: str | None
    since: datetime
    decisions: list[Note]
    reversals: list[Note]
    conflicts: list[Note]
    """Notes of any age that disagree with an older one, in `conflicts_with`."""


def changes(brain: Brain, clearance: Clearance, request: str = "") -> Changes:
    """What changed, for a request of the form "[project] [period]"."""
    with brain.db.read() as tx:
        project, since = project_and_since(request, tx.now)
        recent = _current(tx, clearance, project, _NOTE.decided_at >= since)
        disputed = _current(tx, clearance, project, disputing())
    reversals = [note for note in recent if _reverses(note)]
    decisions = [note for note in recent if not _reverses(note)]
    return Changes(project, since, decisions, reversals, [n for n in disputed if n.conflicts_with])


def decisions(brain: Brain, clearance: Clearance, project: str | None) -> list[Note]:
    """A project's current decisions, newest first. Without a project, everyone's.

    What an outsider claims was decided is not among them.
    """
    ours = sa.and_(_NOTE.kind == Kind.DECISION, _NOTE.claimed_by.is_(None))
    with brain.db.read() as tx:
        return _current(tx, clearance, project, ours)


def _reverses(note: Note) -> bool:
    return any(old.state is State.SUPERSEDED and old.body != note.body for old in note.supersedes)


def _current(
    tx: Transaction, clearance: Clearance, project: str | None, condition: sa.ColumnElement[bool]
) -> list[Note]:
    running = sa.or_(_NOTE.ends_on.is_(None), _NOTE.ends_on >= tx.now.date())
    conditions = [_NOTE.state == State.CANON, running, condition]
    if project:
        conditions.append(sa.func.lower(_NOTE.project) == sa.func.lower(project))
    order = [_NOTE.decided_at.desc(), _NOTE.id.desc()]
    return select_notes(tx, clearance, *conditions, order=order, limit=MAX_NOTES)
