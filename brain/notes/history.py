"""The answer to "Says who?": a note's quotes, speakers, approver and history."""

from dataclasses import dataclass

from brain.core import Brain
from brain.notes.queries import get_note, load_notes, log_of, successor_of
from policies.access import Clearance
from policies.log import LogLine
from policies.notes import Note, State

MAX_VERSIONS = 20


@dataclass(frozen=True, slots=True)
class NoteHistory:
    """`note` holds the quotes, their speakers and the approver."""

    note: Note
    steps: list[LogLine]
    earlier: list[Note]
    """The versions that it replaced, newest first."""
    later: Note | None
    """The approved note that replaced it."""


def note_history(brain: Brain, id_or_slug: int | str, clearance: Clearance) -> NoteHistory:
    with brain.db.read() as tx:
        note = get_note(tx, id_or_slug, clearance)
        earlier: list[Note] = []
        reached = [note]
        while reached and len(earlier) < MAX_VERSIONS:
            older_ids = {old.id for each in reached for old in each.supersedes}
            reached = load_notes(tx, sorted(older_ids - {old.id for old in earlier}), clearance)
            earlier += [old for old in reversed(reached) if old.state is State.SUPERSEDED]
        later = successor_of(tx, note.id, clearance)
        approved = later if later and note.state is State.SUPERSEDED else None
        return NoteHistory(note, log_of(tx, note.id), earlier, approved)
