"""Taking back the last decision about a note, with all that it did to other notes."""

from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import log
from brain.notes import ledger
from brain.notes.queries import Link, linked_ids, load_notes
from policies.access import OPERATOR, Actor
from policies.actions import Action, UndoRule
from policies.errors import RefusedError
from policies.labels import TEAM
from policies.notes import Note, State


def can_undo(tx: Transaction, note: Note) -> bool:
    """Whether the note's log holds a decision for `undo_last` to take back."""
    return _last_decision(tx, note) is not None


def undo_last(tx: Transaction, note: Note, actor: Actor) -> bool:
    """Take back the note's last decision, and say whether there was one."""
    last = _last_decision(tx, note)
    if last is None:
        return False
    if note.state is State.SUPERSEDED:
        raise RefusedError("A newer note took this one's place. Undo that first.")
    change = ledger.Change(tx, Action.UNDO, actor, detail=f"{last.act} {note.id}")
    for line in tx.execute(sa.select(log).where(log.c.act == last.act).order_by(log.c.id)).all():
        for moved in load_notes(tx, [line.note_id], OPERATOR):
            _reverse(change, moved, line)
    return True


def _last_decision(tx: Transaction, note: Note) -> sa.Row[Any] | None:
    """The newest line of the note's log that can be reversed.

    An undo of this note ends the search, so that a double click undoes once. The undo of a newer
    note that brought this one back is passed over, and so is the act that it undid.
    """
    undone = set()
    newest_first = sa.select(log).where(log.c.note_id == note.id).order_by(log.c.id.desc())
    for line in tx.execute(newest_first).all():
        action = Action.parse(line.action)
        if action is Action.UNDO:
            act, subject = map(int, line.detail.split())
            if subject == note.id:
                return None
            undone.add(act)
        elif line.act not in undone and action.undo is not UndoRule.SKIP:
            # A proposal decided something only if it made the note canon.
            undecided = action is Action.PROPOSE and note.state is not State.CANON
            return line if action.undo is UndoRule.REVERSE and not undecided else None
    return None


def _reverse(change: ledger.Change, note: Note, line: sa.Row[Any]) -> None:
    if note.state != line.after:
        raise RefusedError("A later decision builds on this one. Undo that first.")
    if line.action == Action.REPLACE:
        replaced = {old.id for old in note.supersedes}
        parents = linked_ids(change.tx, [note.id], Link.DERIVES)
        ledger.unlink(change.tx, note.id, Link.SUPERSEDES, replaced - parents)
    if line.before == line.after:
        change.keep(note)
    elif line.before == State.CANON:
        change.restore(note)
    elif note.graduates_to and note.state is State.CANON:
        private = next(old for old in note.supersedes if old.labels.audience != TEAM)
        narrow = {"audience": private.labels.audience, "channels": list(private.channels)}
        change.move(note, State.WITHDRAWN, **narrow)
    else:
        # If the act created the note, a proposal goes to the queue and anything else is withdrawn.
        fallback = State.PENDING if line.action == Action.PROPOSE else State.WITHDRAWN
        change.move(note, State(line.before or fallback))
