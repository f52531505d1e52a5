"""A note as a card shows it: in whichever of its versions counts now."""

from collections.abc import Sequence

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import log
from brain.notes.queries import get_note, load_notes, version_ids
from policies.access import Clearance
from policies.actions import Action
from policies.notes import Note, State


def view_note(brain: Brain, which: int | str, clearance: Clearance) -> Note:
    with brain.db.read() as tx:
        return current_version(tx, get_note(tx, which, clearance), clearance)


def find_note(brain: Brain, note_id: int, clearance: Clearance) -> Note | None:
    """A note, unless it has been erased or is hidden from the clearance."""
    with brain.db.read() as tx:
        return next(iter(load_notes(tx, [note_id], clearance)), None)


def current_versions(tx: Transaction, note_ids: Sequence[int], clearance: Clearance) -> list[Note]:
    """The current version of each of these that the clearance allows, once."""
    found = (current_version(tx, note, clearance) for note in load_notes(tx, note_ids, clearance))
    return list({note.id: note for note in found}.values())


def current_version(tx: Transaction, note: Note, clearance: Clearance) -> Note:
    """Follow a note forward through its edits, and back through those that were undone.

    A different note that a person put in its place is no version of it.
    """
    seen = {note.id}
    while note.state in (State.SUPERSEDED, State.WITHDRAWN):
        others = [key for key in _next_ids(tx, note) if key not in seen]
        if not (found := load_notes(tx, others, clearance)):
            break
        note = found[0]
        seen.add(note.id)
    return note


def _next_ids(tx: Transaction, note: Note) -> list[int]:
    step = note.last_step
    if step is None or step.after is not note.state:
        versions = version_ids(tx, [note.id])  # The step that made it was undone.
        return [older.id for older in note.supersedes if older.id in versions]
    if step.action is Action.IMPORT:
        return []
    in_act = sa.select(log.c.note_id).where(log.c.act == step.act).order_by(log.c.id)
    heir = tx.execute(in_act.limit(1)).scalar_one()
    if step.action in (Action.SAVE, Action.PROPOSE):  # It was made from the same message.
        return [heir]
    return [heir] if heir in version_ids(tx, [note.id]) else []
