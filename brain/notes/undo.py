"""Taking back the last decision about a note, with all that it did to other notes."""

from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import log
from brain.notes import ledger
from brain.notes.queries import Link, linked_ids, load_notes
from policies.access import OPERATOR, Actor
from policies.errors import RefusedError
from policies.labels import TEAM
from policies.notes import Note, State

_UNDOABLE = frozenset(
    "save propose promote reject replace retire edit merge reclassify graduate".split()
)
_INCIDENTAL = frozenset({"confirm", "keep both", "release", "drop"})


def undo_last(tx: Transaction, note: Note, actor: Actor) -> bool:
    """Say whether there was anything to undo."""
    last = _last_decision(tx, note.id)
    if last is None or (last.action == "propose" and note.state is not State.CANON):
        return False
    if note.state is State.SUPERSEDED:
        raise RefusedError("A newer note took this one's place. Undo that first.")
    entry = ledger.Change(tx, "undo", actor, detail=f"{last.act} {note.id}")
    for line in tx.execute(sa.select(log).where(log.c.act == last.act).order_by(log.c.id)).all():
        for moved in load_notes(tx, [line.note_id], OPERATOR):
            _reverse(entry, moved, line)
    return True


def _last_decision(tx: Transaction, key: int) -> sa.Row[Any] | None:
    """An undo of this note ends the search, so that a double click undoes once.

    The undo of a newer note that brought this one back is passed over, with what it undid.
    """
    undone = set()
    for line in tx.execute(sa.select(log).where(log.c.note_id == key).order_by(-log.c.id)).all():
        if line.action == "undo":
            act, subject = map(int, line.detail.split())
            if subject == key:
                return None
            undone.add(act)
        elif line.act not in undone and line.action not in _INCIDENTAL:
            return line if line.action in _UNDOABLE else None
    return None


def _reverse(entry: ledger.Change, note: Note, line: sa.Row[Any]) -> None:
    if note.state != line.after:
        raise RefusedError("A later decision builds on this one. Undo that first.")
    if line.action == "replace":
        replaced = {old.id for old in note.supersedes}
        parents = linked_ids(entry.tx, [note.id], Link.DERIVES)
        ledger.unlink(entry.tx, note.id, Link.SUPERSEDES, replaced - parents)
    if line.before == line.after:
        entry.keep(note)
    elif line.before == State.CANON:
        entry.restore(note)
    elif note.graduates_to and note.state is State.CANON:
        private = next(old for old in note.supersedes if old.labels.audience != TEAM)
        narrow = {"audience": private.labels.audience, "channels": list(private.channels)}
        entry.move(note, State.WITHDRAWN, **narrow)
    else:
        # A note promoted without a person goes to one; a person's own save is withdrawn.
        unborn = State.PENDING if line.action == "propose" else State.WITHDRAWN
        entry.move(note, State(line.before or unborn))
