"""Saves and decisions that are carried out some time after a person asked for them.

A job may run late or twice (rule 10). It must not redo what someone has undone since `asked_at`.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from brain.core import Brain
from brain.db.tables import notes
from brain.notes import capture, review
from brain.notes.capture import Outcome
from brain.notes.queries import log_of, select_notes
from brain.notes.review import Decision
from policies.access import Actor
from policies.actions import Action
from policies.errors import NotFoundError, RefusedError
from policies.intake import Run
from policies.notes import Candidate

TAKE_BACK_WITHIN = timedelta(minutes=10)

Decider = Callable[[Brain, int, Actor], Decision]
"""A decision about one note, such as `review.reject`."""


def save(brain: Brain, run: Run, candidate: Candidate, asked_at: datetime) -> Outcome:
    """Save a candidate, or return the note that an earlier attempt made, even if undone since."""
    same = notes.c.origin == (candidate.origin or ""), notes.c.owner_id == run.actor.id
    with brain.db.read() as tx:
        made = select_notes(tx, run.actor.clearance, *same, notes.c.created_at >= asked_at)
    return Outcome(made[0]) if made else capture.save(brain, run, candidate)


def decide(
    brain: Brain, decider: Decider, note_id: int, actor: Actor, asked_at: datetime
) -> Decision:
    """Make a decision, unless someone pressed Undo on the note after it was asked for."""
    with brain.db.read() as tx:
        note = review.decidable(brain, tx, note_id, actor)
        steps = log_of(tx, note_id)
    if any(step.action is Action.UNDO and step.at > asked_at for step in steps):
        return Decision(note, changed=False)
    return decider(brain, note_id, actor)


def decide_all(
    brain: Brain, decider: Decider, note_ids: Sequence[int], actor: Actor, asked_at: datetime
) -> int:
    """Make one decision about each note that still allows it. Returns how many changed."""
    changed = 0
    for note_id in note_ids:
        with suppress(NotFoundError, RefusedError):
            changed += decide(brain, decider, note_id, actor, asked_at).changed
    return changed


def take_back(brain: Brain, note_id: int, actor: Actor, asked_at: datetime) -> None:
    """Undo the actor's own approval, if it is recent and is the last thing done to the note."""
    with brain.db.read() as tx:
        steps = log_of(tx, note_id)
    for last in steps[-1:]:
        theirs = last.action is Action.PROMOTE and last.actor_id == actor.id
        if theirs and asked_at - last.at < TAKE_BACK_WITHIN:
            review.undo(brain, note_id, actor)
