"""A second look for conflicts that comparing words misses. It can only add a flag (rule 8)."""

from collections.abc import Sequence
from dataclasses import dataclass

from brain.core import Brain
from brain.llm.client import LanguageModel, Task
from brain.notes import ledger
from brain.notes.queries import Link, load_notes
from brain.notes.reassess import reassess
from policies.access import OPERATOR, clearance_of
from policies.compare.grounding import quotes
from policies.compare.relation import Relation, compare
from policies.notes import Note, State
from policies.text import shorten

JUDGED = 5
_NOTE_CHARACTERS = 1_500
_CURRENT = frozenset({State.CANON, State.PENDING})


@dataclass(frozen=True, slots=True)
class Conflict:
    """The number of a note, and the words in it that the new statement contradicts."""

    note: int
    quote: str


@dataclass(frozen=True, slots=True)
class Conflicts:
    """Every note that cannot be true together with the new statement. Usually there is none."""

    conflicts: list[Conflict]


_FIND = Task(
    "List the notes that cannot be true at the same time as the new statement: those that give the"
    " same subject another value, owner, date or outcome. A note on another subject, or one that"
    " agrees or adds detail, is no conflict. Copy each quote exactly from its note.",
    Conflicts,
)


def disputed(llm: LanguageModel, text: str, nearest: Sequence[Note]) -> list[int]:
    """The ids of those given notes that the model says a text contradicts."""
    unflagged = [
        note
        for note in nearest
        if note.state in _CURRENT and compare(note.text, text) is Relation.DISTINCT
    ]
    shown = dict(enumerate(unflagged[:JUDGED], 1))
    if not shown:
        return []
    listed = [{"note": n, "text": shorten(old.text, _NOTE_CHARACTERS)} for n, old in shown.items()]
    reply = llm.ask(_FIND, {"new": shorten(text, _NOTE_CHARACTERS), "notes": listed})
    return [
        shown[found.note].id
        for found in (reply.conflicts if reply else ())
        if found.note in shown and quotes(found.quote, shown[found.note].text)
    ]


def judge_saved(brain: Brain, note_id: int) -> None:
    """Flag what a person's save disagrees with. It is a job, so that no save waits for a model."""
    with brain.db.read() as tx:
        saved = next(iter(load_notes(tx, [note_id], OPERATOR)), None)
    if brain.llm is None or saved is None or saved.state not in _CURRENT:
        return
    peers = clearance_of(saved.labels.audience)
    nearest = brain.search.nearest_notes(saved.text, peers, saved.project, JUDGED + 1)
    with brain.db.read() as tx:
        older = load_notes(tx, [other for other in nearest if other < note_id], peers)
    if rivals := disputed(brain.llm, saved.text, older):
        with brain.db.write() as tx:
            found = [n for n in load_notes(tx, [note_id, *rivals], peers) if n.state in _CURRENT]
            if found and found[0].id == note_id:
                ledger.link(tx, note_id, Link.CONFLICTS, found[1:])
                ledger.refresh_cards(tx, [note_id])
                reassess(brain, tx, [note.id for note in found])
