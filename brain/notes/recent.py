"""What the team decided: lately, for someone back from holiday, or so far, for a project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.notes.filing import requested_scope
from brain.notes.outdated import follow
from brain.notes.queries import disputing, load_notes, select_notes
from brain.projects import belongings
from policies.access import Clearance
from policies.actions import Action
from policies.log import standing
from policies.notes import Kind, Link, Note, State
from policies.projects import ProjectScope
from policies.recall.hits import Hit
from policies.recall.period import project_and_since

_NOTE = tables.notes.c
_NEWS_FOR = timedelta(days=14)
"""A statement that is approved later than this after it was made is old news."""


@dataclass(frozen=True, slots=True)
class Changes:
    """Each list is newest first. The `supersedes` of a reversal or edit holds what it replaced."""

    scope: ProjectScope | None
    since: datetime
    decisions: list[Note] = field(default_factory=list)
    reversals: list[Note] = field(default_factory=list)
    edits: list[Note] = field(default_factory=list)
    """Older notes that were reworded. A merge, or a change of kind or project, is not news."""
    retired: list[Note] = field(default_factory=list)
    """Notes that were marked as no longer true, ran out, or gave way to another project's."""
    conflicts: list[Note] = field(default_factory=list)
    """Notes of any age that disagree with an older one, in `conflicts_with`."""

    @property
    def project(self) -> str | None:
        return self.scope.names[0] if self.scope else None


def changes(
    brain: Brain, clearance: Clearance, request: str = "", channel: str | None = None
) -> Changes:
    """What changed, for a request of the form "[project] [period]" that was made in a channel."""
    name, since = project_and_since(request, brain.db.clock())
    scope = requested_scope(brain, clearance, name, channel)
    with brain.db.read() as tx:
        return changes_since(tx, clearance, scope, since)


def changes_since(
    tx: Transaction, clearance: Clearance, scope: ProjectScope | None, since: datetime
) -> Changes:
    found, ours = Changes(scope, since), belongings.notes_in(scope)
    touched = current(tx, clearance, ours, _NOTE.touched_at >= since)
    versions = _Versions(tx, clearance, touched)
    for note in touched:
        _classify(note, versions, found)
    found.retired.extend(_retired(tx, clearance, ours, since))
    disputed = current(tx, clearance, ours, disputing())
    found.conflicts.extend(note for note in disputed if note.conflicts_with)
    return found


def decisions(brain: Brain, clearance: Clearance, project: str | None) -> list[Note]:
    """A project's current decisions, newest first. Without a project, everyone's.

    What an outsider claims was decided is not among them.
    """
    ours = belongings.notes_in(requested_scope(brain, clearance, project))
    decided = _NOTE.kind == Kind.DECISION, _NOTE.claimed_by.is_(None)
    with brain.db.read() as tx:
        return current(tx, clearance, ours, *decided)


class _Versions:
    """The notes that some were edited, merged or shared from, as far back as a reader may see."""

    def __init__(self, tx: Transaction, clearance: Clearance, notes: Sequence[Note]) -> None:
        link = tables.links.c
        derived = sa.select(link.note_id, link.other_id).where(link.relation == Link.DERIVES)
        self._links = {(note_id, parent_id) for note_id, parent_id in tx.execute(derived)}
        self._notes: dict[int, Note] = {}
        while notes:
            self._notes |= {note.id: note for note in notes}
            earlier = {old.id for note in notes for old in self._parents(note)}
            notes = load_notes(tx, sorted(earlier - self._notes.keys()), clearance)

    def of(self, note: Note) -> list[Note]:
        """A note and its earlier versions, newest first."""
        found = [note]
        for version in found:
            found += [self._notes[old.id] for old in self._parents(version)]
        return found

    def replaced_by(self, note: Note) -> list[Note]:
        """The other statements that a note took the place of."""
        return [old for old in note.supersedes if (note.id, old.id) not in self._links]

    def _parents(self, note: Note) -> list[Note]:
        return [old for old in note.supersedes if (note.id, old.id) in self._links]


def _classify(note: Note, versions: _Versions, found: Changes) -> None:
    """Add a note to the list that it belongs in, going by all of its versions."""
    history = versions.of(note)
    replaced = {
        old.id: old
        for version in history
        for old in versions.replaced_by(version)
        if old.body != note.body and _left_canon(old, State.SUPERSEDED, found.since)
    }
    reworded = [
        old
        for old in history[1:]
        if old.body != note.body and _left_canon(old, State.SUPERSEDED, found.since, Action.EDIT)
    ]
    if replaced:
        found.reversals.append(replace(note, supersedes=tuple(replaced.values())))
    elif min(_news_dates(history)) >= found.since:
        found.decisions.append(replace(note, supersedes=()))
    elif reworded:
        found.edits.append(replace(note, supersedes=(reworded[-1],)))


def _news_dates(history: Sequence[Note]) -> Iterator[datetime]:
    """When each version that reached canon was news: at its approval, if that followed soon."""
    for note in history:
        said = Hit.of_note(note).date or note.created_at
        if note is history[0] or note.state is State.SUPERSEDED:
            approved = note.decided_at or said
            yield approved if approved - said <= _NEWS_FOR else said


def _left_canon(note: Note, state: State, since: datetime, by: Action | None = None) -> bool:
    """Whether a note entered a state since some time, other than by being imported in it."""
    return note.state is state and any(
        line.at >= since and by in (None, line.action)
        for line in standing(note.log)
        if (line.before, line.after) == (State.CANON, state) and line.action is not Action.IMPORT
    )


def _retired(
    tx: Transaction, clearance: Clearance, ours: sa.ColumnElement[bool], since: datetime
) -> list[Note]:
    ended = sa.and_(_NOTE.state == State.ENDED, _NOTE.touched_at >= since)
    ran_out = _NOTE.ends_on.between(since.date(), tx.now.date() - timedelta(days=1))
    over = sa.or_(ended, sa.and_(_NOTE.state == State.CANON, ran_out))
    order = [_NOTE.touched_at.desc(), _NOTE.id.desc()]
    found = select_notes(tx, clearance, ours, over, order=order)
    retired = [n for n in found if n.state is State.CANON or _left_canon(n, State.ENDED, since)]
    return [*retired, *_replaced_from_outside(tx, clearance, ours, since)]


def _replaced_from_outside(
    tx: Transaction, clearance: Clearance, ours: sa.ColumnElement[bool], since: datetime
) -> list[Note]:
    """Our notes that gave way to one that is not ours, and so are in none of our reversals."""
    lately = _NOTE.state == State.SUPERSEDED, _NOTE.touched_at >= since
    found = []
    for old in select_notes(tx, clearance, ours, *lately, order=[_NOTE.touched_at.desc()]):
        if not _left_canon(old, State.SUPERSEDED, since, Action.REPLACE):
            continue
        heir = follow(tx, old, clearance).current
        if heir and not tx.execute(sa.select(_NOTE.id).where(_NOTE.id == heir.id, ours)).first():
            found.append(old)
    return found


def current(
    tx: Transaction, clearance: Clearance, *conditions: sa.ColumnElement[bool]
) -> list[Note]:
    """The canon notes that have not run out, the latest to be decided first."""
    running = sa.or_(_NOTE.ends_on.is_(None), _NOTE.ends_on >= tx.now.date())
    order = [_NOTE.decided_at.desc(), _NOTE.id.desc()]
    canon = _NOTE.state == State.CANON
    return select_notes(tx, clearance, canon, running, *conditions, order=order)
