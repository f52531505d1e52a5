"""Taking back one step in a note's life, with all that it did to other notes."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import log
from brain.notes import ledger
from brain.notes.queries import Link, load_notes, version_ids
from policies.access import OPERATOR, Actor
from policies.actions import Action
from policies.errors import RefusedError
from policies.labels import TEAM
from policies.log import LogLine, standing
from policies.notes import Note, State


class BuiltUponError(RefusedError):
    """A step cannot be undone while a later one depends on it."""


def subject_of(tx: Transaction, step: LogLine) -> int:
    """The note that a step was about. Any other that it touched only gave way to this one."""
    return int(_lines(tx, step)[0].note_id)


def take_back(tx: Transaction, step: LogLine, actor: Actor) -> None:
    """Return each note that a step touched to how it was."""
    lines = _lines(tx, step)
    left_in = {line.note_id: line.after for line in lines}
    touched = load_notes(tx, list(left_in), OPERATOR)
    if any(note.state != left_in[note.id] or _built_upon(note, step) for note in touched):
        raise BuiltUponError("A later step builds on that one. Undo that first.")
    subject = lines[0].note_id
    change = ledger.Change(tx, Action.UNDO, actor, detail=f"{step.act} {subject}")
    for line in reversed(lines):
        for note in load_notes(tx, [line.note_id], OPERATOR):
            _reverse(change, note, line)
    if step.action is Action.REPLACE:
        ledger.unlink(tx, subject, Link.SUPERSEDES, left_in.keys() - version_ids(tx, [subject]))
    if step.action is Action.CORRECT:
        ledger.uncite(tx, lines[0].was["citations"])
    for rival in load_notes(tx, (lines[0].was or {}).get("conflicts_with", ()), OPERATOR):
        newer, older = max(subject, rival.id), min(subject, rival.id)
        ledger.link(tx, newer, Link.CONFLICTS, load_notes(tx, [older], OPERATOR))
    ledger.refresh_cards(tx, left_in)


def _lines(tx: Transaction, step: LogLine) -> Sequence[sa.Row[Any]]:
    return tx.execute(sa.select(log).where(log.c.act == step.act).order_by(log.c.id)).all()


def _built_upon(note: Note, step: LogLine) -> bool:
    later = (line for line in standing(note.log) if line.act > step.act)
    return any(line.before != line.after or line.action is Action.REPLACE for line in later)


def _reverse(change: ledger.Change, note: Note, line: sa.Row[Any]) -> None:
    readers = _before_sharing(note) if line.before != State.CANON else {}
    if readers and not change.actor.clearance.allows(readers["audience"]):
        raise RefusedError("Only those who shared this note can make it private again.")
    if line.before:
        change.put_back(note, State(line.before), line.was or {}, **readers)
    else:
        # The step made the note, so undoing it withdraws the note. One that Sayso proposed and
        # promoted by itself goes to the review queue instead.
        proposed = line.action == Action.PROPOSE
        change.move(note, State.PENDING if proposed else State.WITHDRAWN, **readers)


def _before_sharing(note: Note) -> dict[str, Any]:
    """The readers that a shared note had while it was only offered."""
    if not note.graduates_to or note.labels.audience != TEAM:
        return {}
    for private in note.supersedes:
        if private.labels.audience != TEAM:
            return {"audience": private.labels.audience, "channels": list(private.channels)}
    raise RefusedError("The private note that this was shared from is gone, so it stays shared.")
