"""The answer to "Says who?": a note's quotes, speakers, approver and history."""

from dataclasses import dataclass

from brain import notes
from brain.core import Brain
from brain.notes import Step
from policies.access import Clearance
from policies.notes import Note, State

MAX_VERSIONS = 20


@dataclass(frozen=True, slots=True)
class Chain:
    """`note` holds the quotes, their speakers and the approver."""

    note: Note
    steps: list[Step]
    earlier: list[Note]
    """The versions that it replaced, newest first."""
    later: Note | None
    """The approved note that replaced it."""


def chain(brain: Brain, which: int | str, clearance: Clearance) -> Chain:
    with brain.db.read() as tx:
        note = notes.get(tx, which, clearance)
        earlier: list[Note] = []
        reached = [note]
        while reached and len(earlier) < MAX_VERSIONS:
            keys = {old.key for each in reached for old in each.supersedes}
            reached = notes.load(tx, sorted(keys - {old.key for old in earlier}), clearance)
            earlier += [old for old in reversed(reached) if old.state is State.SUPERSEDED]
        later = notes.successor(tx, note.key, clearance)
        approved = later if later and note.state is State.SUPERSEDED else None
        return Chain(note, notes.history(tx, note.key), earlier, approved)
