"""The answer to "Says who?": a note's quotes, speakers, approver and history."""

from dataclasses import dataclass

from brain.core import Brain
from brain.notes.queries import get_note, load_notes, successor_of, version_ids
from policies.access import Clearance
from policies.log import LogLine
from policies.notes import Note, State

MAX_VERSIONS = 20


@dataclass(frozen=True, slots=True)
class NoteHistory:
    """`note` holds the quotes, their speakers and the approver."""

    note: Note
    steps: list[LogLine]
    """What was done to it, and to the versions that it was made from."""
    earlier: list[Note]
    """The approved notes that it took the place of, newest first."""
    version_ids: frozenset[int]
    """Those of its own versions, as against other notes that it replaced."""
    later: Note | None
    """The approved note that replaced it."""


def note_history(brain: Brain, id_or_slug: int | str, clearance: Clearance) -> NoteHistory:
    with brain.db.read() as tx:
        note = get_note(tx, id_or_slug, clearance)
        older: list[Note] = []
        reached = [note]
        while reached and len(older) < MAX_VERSIONS:
            older_ids = {old.id for each in reached for old in each.supersedes}
            reached = load_notes(tx, sorted(older_ids - {old.id for old in older}), clearance)
            older += reversed(reached)
        later = successor_of(tx, note.id, clearance) if note.state is State.SUPERSEDED else None
        versions = frozenset(version_ids(tx, [note.id]))
    # One act, such as an edit, has a line in the log of each version that it touched.
    steps = {line.act: line for each in (*older, note) if each.id in versions for line in each.log}
    earlier = [old for old in older if old.state is State.SUPERSEDED]
    return NoteHistory(note, [steps[act] for act in sorted(steps)], earlier, versions, later)
