"""One note as a card shows it: with its log, and with whether Undo would do anything."""

from dataclasses import dataclass

from brain.core import Brain
from brain.db.database import Transaction
from brain.notes.queries import get_note, load_notes, log_of
from brain.notes.undo import can_undo
from policies.access import Clearance
from policies.log import LogLine
from policies.notes import Note


@dataclass(frozen=True, slots=True)
class NoteView:
    note: Note
    steps: list[LogLine]
    can_undo: bool


def view_note(brain: Brain, which: int | str, clearance: Clearance) -> NoteView:
    with brain.db.read() as tx:
        return view_of(tx, get_note(tx, which, clearance))


def view_of(tx: Transaction, note: Note) -> NoteView:
    return NoteView(note, log_of(tx, note.id), can_undo(tx, note))


def find_note(brain: Brain, note_id: int, clearance: Clearance) -> Note | None:
    """A note, unless it has been erased or is hidden from the clearance."""
    with brain.db.read() as tx:
        return next(iter(load_notes(tx, [note_id], clearance)), None)
